package record

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// readAhead is a few seconds of pictures and sound, to ride out a slow read.
const readAhead = 128

// Replay says what to play.
type Replay struct {
	Range
	// Convert, if not nil, encodes the video again in Codec, for a player that cannot play the camera's own.
	Convert Renderer
	Codec   string
}

// Replay plays a range at its own pace, and skips what is missing. A cue's At is when it was recorded.
// The pictures from the key unit before the range come at once.
func (r *Recorder) Replay(replay Replay) (play.Viewing, error) {
	s := replay.span()
	first, err := r.index.following(file{Camera: replay.Camera, End: s.from, ID: math.MaxInt64}, s.to)
	if err != nil {
		return nil, err
	} else if len(first) == 0 {
		return nil, ErrEmpty
	}
	entries := r.read(replay.Camera, s, func(err error) error {
		slog.Debug("a replay skips a file", "camera", replay.Camera, "cause", err)
		return nil
	})
	if replay.Convert != nil {
		options := render.Options{Style: render.Plain, Encoding: codec.Encoding{Codec: replay.Codec}}
		entries = entries.shifted(-first[0].Start).rendered(replay.Convert, options, storedMarks).shifted(first[0].Start)
	}
	return func(ctx context.Context, show func(play.Cue)) (err error) {
		ahead := make(chan fragment.Entry, readAhead)
		go func() {
			defer close(ahead)
			err = entries(ctx, func(entry fragment.Entry) error {
				ahead <- entry
				return ctx.Err()
			})
		}()
		pace := pace{last: s.from}
		for entry := range ahead {
			if (entry.Picture != nil || entry.Time() >= s.from) && wait.For(ctx, pace.wait(entry.Time())) {
				show(cueOf(entry))
			}
		}
		return cmp.Or(context.Cause(ctx), err)
	}, nil
}

// pace says when each entry is due.
type pace struct {
	// due is when the entry that was recorded at last was.
	last time.Duration
	due  time.Time
}

func (p *pace) wait(at time.Duration) time.Duration {
	step := at - p.last
	switch {
	case step <= 0:
		return 0
	case step > maxStill || time.Since(p.due) > time.Second:
		p.due = time.Now()
	default:
		p.due = p.due.Add(step)
	}
	p.last = at
	return time.Until(p.due)
}

func cueOf(entry fragment.Entry) play.Cue {
	cue := play.Cue{At: epoch.Add(entry.Time()), Sound: entry.Sound}
	if entry.Picture != nil {
		cue.Unit = *entry.Picture
	}
	if entry.Result != nil {
		cue.Overlay = entry.Result.Line()
	}
	return cue
}
