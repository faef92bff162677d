package camera

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// renderQueue is where a renderer sees that it is falling behind, and drops pictures.
	renderQueue = 256
	// mostLate keeps a renderer's slow start from looking like a slow network, which players would buffer for.
	mostLate = 100 * time.Millisecond
)

// rendition is the camera's video encoded again, once for all who watch it.
type rendition struct {
	*relay
	stop context.CancelFunc
	// users is guarded by its era's lock.
	users int
}

// rendition returns the stream of a look, which is rendered until the ctx of every caller has ended.
func (c *Camera) rendition(ctx context.Context, e *era, wanted look) *relay {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.renditions[wanted]
	if r == nil {
		rendering, stop := context.WithCancel(e.ctx)
		r = &rendition{relay: newRelay(), stop: stop}
		e.renditions[wanted] = r
		go c.keepRendering(rendering, e, wanted, r.relay)
	}
	r.users++
	context.AfterFunc(ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if r.users--; r.users == 0 {
			r.stop()
			delete(e.renditions, wanted)
		}
	})
	return r.relay
}

func (e *era) countRenditions() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.renditions)
}

func (c *Camera) keepRendering(ctx context.Context, e *era, wanted look, out *relay) {
	var reported string
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		started := time.Now()
		err := c.render(ctx, e, wanted, out)
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > lastRetry {
			delay, reported = firstRetry, ""
		}
		trouble := fmt.Sprintf("the renderer stopped and is being restarted: %v", err)
		if (*observer)(c).noteTrouble(trouble); trouble != reported {
			reported = trouble
			c.journal.Event(api.EventFailure, c.name+": "+trouble)
		}
		if !wait.For(ctx, delay) {
			return
		}
	}
}

// render runs one renderer, and says why it ended.
func (c *Camera) render(ctx context.Context, e *era, wanted look, out *relay) error {
	ctx, cancel := context.WithCancel(ctx)
	var feeding sync.WaitGroup
	defer feeding.Wait()
	defer cancel()

	inputs, pending := make(chan render.Input, renderQueue), pendingCues{byPTS: map[time.Duration]play.Cue{}}
	feeding.Go(func() {
		defer close(inputs)
		for cue := range e.source.follow(ctx) {
			if cue.Sound != nil {
				out.send(cue)
				continue
			}
			input := c.input(e, cue)
			// Of the GOP so far, only the picture that is on other screens now is worth encoding.
			if input.Unit.Discard = input.Unit.Discard || cue.Past && !e.isLatest(cue); !input.Unit.Discard {
				pending.put(cue, wanted.style == render.Plain)
			}
			select {
			case inputs <- input:
			case <-ctx.Done():
			}
		}
	})
	options := render.Options{Style: wanted.style, Areas: e.privacy.areas, Encoding: wanted.encoding}
	return c.workers.Render(ctx, options, inputs, func(unit codec.AccessUnit) { out.send(pending.take(unit)) })
}

func (e *era) isLatest(picture play.Cue) bool {
	gop := e.source.gop()
	return len(gop) > 0 && gop[len(gop)-1].Unit.DTS == picture.Unit.DTS
}

// input leaves out marks that were not made with care, so that such a picture is wholly blurred.
func (c *Camera) input(e *era, picture play.Cue) render.Input {
	input := render.Input{Unit: picture.Unit}
	if !e.privacy.on || e.privacy.careful && e.covers(picture) {
		input.Marks = c.history.Marks(picture.Unit.PTS)
	}
	return input
}

// pendingCues remembers when each picture that is with a renderer is due, and its overlay.
type pendingCues struct {
	mu    sync.Mutex
	byPTS map[time.Duration]play.Cue
}

func (p *pendingCues) put(picture play.Cue, withOverlay bool) {
	cue := play.Cue{At: picture.At.Add(picture.Unit.PTS - picture.Unit.DTS)}
	if withOverlay {
		cue.Overlay = picture.Overlay
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byPTS[picture.Unit.PTS] = cue
}

func (p *pendingCues) take(unit codec.AccessUnit) play.Cue {
	p.mu.Lock()
	defer p.mu.Unlock()
	cue := p.byPTS[unit.PTS]
	maps.DeleteFunc(p.byPTS, func(pts time.Duration, _ play.Cue) bool { return pts <= unit.PTS })
	if cue.Unit = unit; time.Since(cue.At) > mostLate {
		cue.At = time.Now().Add(-mostLate)
	}
	return cue
}
