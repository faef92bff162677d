package record

import (
	"context"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// Renderer renders inputs until they are closed. It leaves no picture out, since none ever waits for it.
type Renderer func(ctx context.Context, options render.Options, inputs <-chan render.Input, deliver func(codec.AccessUnit)) error

// Analyzer analyses units until they are closed, carefully enough to hide faces by.
type Analyzer func(ctx context.Context, units <-chan codec.AccessUnit, deliver func(video.Result)) error

// shifted moves a source in time.
func (s source) shifted(by time.Duration) source {
	return func(ctx context.Context, emit func(fragment.Entry) error) error {
		return s(ctx, func(entry fragment.Entry) error { return emit(entry.Shifted(by)) })
	}
}

// gapless starts a source at zero, and closes its gaps.
func (s source) gapless() source {
	return func(ctx context.Context, emit func(fragment.Entry) error) error {
		const seam = 200 * time.Millisecond // It leaves room for pictures that are shown out of order.
		var offset, last time.Duration
		return s(ctx, func(entry fragment.Entry) error {
			switch at := entry.Time(); {
			case entry.Picture == nil && (last == 0 || at-last > maxStill):
				return nil
			case entry.Picture == nil:
			case last == 0:
				offset, last = -at, at
			case entry.IsKey() && at-last > maxStill:
				offset, last = offset-(at-last-seam), at
			default:
				last = at
			}
			return emit(entry.Shifted(offset))
		})
	}
}

// backlog holds entries while a worker has their pictures.
type backlog struct {
	mu      sync.Mutex
	entries []fragment.Entry
}

func (b *backlog) push(entry fragment.Entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries = append(b.entries, entry)
}

// pop takes entries from the front for as long as they are due.
func (b *backlog) pop(due func(fragment.Entry) bool) (taken []fragment.Entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.entries) > 0 && due(b.entries[0]) {
		taken, b.entries = append(taken, b.entries[0]), b.entries[1:]
	}
	return taken
}

// through feeds a source to a worker, and returns the first failure of either, or of what the worker passes on.
func through[T any](
	ctx context.Context, s source, emit func(fragment.Entry) error,
	prepare func(fragment.Entry) *T, work func(ctx context.Context, inputs <-chan T, pass func(...fragment.Entry)) error,
) error {
	ctx, fail := context.WithCancelCause(ctx)
	var feeding sync.WaitGroup
	defer feeding.Wait()
	defer fail(nil)
	inputs := make(chan T)
	feeding.Go(func() {
		defer close(inputs)
		err := s(ctx, func(entry fragment.Entry) error {
			if input := prepare(entry); input != nil {
				select {
				case inputs <- *input:
				case <-ctx.Done():
				}
			}
			return ctx.Err()
		})
		if err != nil {
			fail(err)
		}
	})
	err := work(ctx, inputs, func(entries ...fragment.Entry) {
		for _, entry := range entries {
			if ctx.Err() != nil {
				return
			}
			if err := emit(entry); err != nil {
				fail(err)
			}
		}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// rendered encodes a source again, without the pictures that are marked Discard. It keeps sound and results.
func (s source) rendered(renderer Renderer, options render.Options, marks func(fragment.Entry) render.Marks) source {
	return func(ctx context.Context, emit func(fragment.Entry) error) error {
		var sounds backlog
		var results sync.Map
		prepare := func(entry fragment.Entry) *render.Input {
			if entry.Picture == nil {
				sounds.push(entry)
				return nil
			}
			if entry.Result != nil && !entry.Picture.Discard {
				results.Store(entry.Picture.PTS, entry.Result)
			}
			return &render.Input{Unit: *entry.Picture, Marks: marks(entry)}
		}
		return through(ctx, s, emit, prepare, func(ctx context.Context, inputs <-chan render.Input, pass func(...fragment.Entry)) error {
			err := renderer(ctx, options, inputs, func(unit codec.AccessUnit) {
				pass(sounds.pop(func(sound fragment.Entry) bool { return sound.Time() < unit.DTS })...)
				stored, _ := results.LoadAndDelete(unit.PTS)
				result, _ := stored.(*video.Result)
				pass(fragment.Entry{Picture: &unit, Result: result})
			})
			if err == nil {
				pass(sounds.pop(always)...)
			}
			return err
		})
	}
}

func always(fragment.Entry) bool { return true }

// storedMarks are the faces that were found while recording.
func storedMarks(entry fragment.Entry) render.Marks {
	if entry.Result == nil {
		return render.Marks{}
	}
	return render.Marks{Width: entry.Result.Width, Height: entry.Result.Height, Faces: entry.Result.Faces}
}

// analysed holds each picture back until the history can give its masks.
func (s source) analysed(analyzer Analyzer, history *render.History) source {
	return func(ctx context.Context, emit func(fragment.Entry) error) error {
		var held backlog
		prepare := func(entry fragment.Entry) *codec.AccessUnit {
			if held.push(entry); entry.Picture == nil {
				return nil
			}
			unit := *entry.Picture
			unit.Discard = false // A face that is lost just before the range is still masked in it.
			return &unit
		}
		return through(ctx, s, emit, prepare, func(ctx context.Context, units <-chan codec.AccessUnit, pass func(...fragment.Entry)) error {
			err := analyzer(ctx, units, func(result video.Result) {
				history.Add(result)
				pass(held.pop(func(entry fragment.Entry) bool {
					return entry.Picture == nil || entry.Picture.PTS <= result.PTS-render.HoldBefore
				})...)
			})
			if err == nil {
				pass(held.pop(always)...)
			}
			return err
		})
	}
}
