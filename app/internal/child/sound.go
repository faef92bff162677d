package child

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/internal/wait"
)

// OpusCommand is the child that calls [ServeOpus].
const OpusCommand = "opus"

const (
	// soundQueue holds the seconds of sound that come while a child starts.
	soundQueue = 256
	// convertAgainAfter spaces out the attempts on sound that makes the child fail.
	convertAgainAfter = 5 * time.Second
)

// WithOpus returns a stream whose listener hears only Opus. Any other sound is converted in a child
// process, whose failure costs the sound and not the video.
func WithOpus(stream codec.Stream) codec.Stream {
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		hear := codec.Listener(ctx)
		if hear == nil {
			return stream(ctx, deliver)
		}
		var converting sync.WaitGroup
		defer converting.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()

		var turn sync.Mutex
		hearInTurn := func(sound codec.Sound) {
			turn.Lock()
			defer turn.Unlock()
			hear(sound)
		}
		queue := make(chan codec.Sound, soundQueue)
		start := sync.OnceFunc(func() { converting.Go(func() { keepConverting(ctx, queue, hearInTurn) }) })
		return stream(codec.WithListener(ctx, func(sound codec.Sound) {
			if sound.Format.Codec == codec.Opus {
				hearInTurn(sound)
				return
			}
			start()
			select {
			case queue <- sound:
			default:
			}
		}), func(unit codec.AccessUnit) {
			turn.Lock()
			defer turn.Unlock()
			deliver(unit)
		})
	}
}

func keepConverting(ctx context.Context, queue <-chan codec.Sound, hear func(codec.Sound)) {
	for reported := ""; ; {
		err := convert(ctx, queue, hear)
		if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			slog.Warn("a camera plays without its sound", "cause", err)
		}
		if !wait.For(ctx, convertAgainAfter) {
			return
		}
		for range len(queue) {
			<-queue // Its pictures have been shown.
		}
	}
}

func convert(ctx context.Context, queue <-chan codec.Sound, hear func(codec.Sound)) error {
	converter, err := startCaller[codec.Sound, []codec.Sound](ctx, "converts sound", OpusCommand)
	if err != nil {
		return err
	}
	defer converter.close() //nolint:errcheck // It is killed, which is no news.
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case sound := <-queue:
			converted, err := converter.call(sound)
			if err != nil {
				return err
			}
			for _, sound := range converted {
				hear(sound)
			}
		}
	}
}

// ServeOpus is the child's side of [WithOpus].
func ServeOpus(convert func(codec.Sound) ([]codec.Sound, error)) { serve(convert) }
