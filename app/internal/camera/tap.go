package camera

import (
	"context"
	"errors"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// Why a tap ends, besides its context. It may be opened again at once.
var (
	ErrPrivate    = errors.New("the camera is in privacy mode")
	ErrNotPrivate = errors.New("the camera is not in privacy mode")
	ErrBehind     = errors.New("the camera's video was not read quickly enough")
	ErrStopped    = errors.New("the camera has stopped")
)

// TapClear is a [play.Viewing] of the camera's own video and sound as they arrive, ahead of playout and
// with no overlay. It is no viewer. Privacy mode refuses it, or ends it, with [ErrPrivate].
func (c *Camera) TapClear(ctx context.Context, show func(play.Cue)) error {
	e := c.gate.current()
	if e.privacy.on {
		return ErrPrivate
	}
	return c.tap(ctx, e, ErrPrivate, show, func(context.Context) *relay { return e.arrivals })
}

// TapBlurred is the same for privacy mode's rendered output, which comes when it is due.
// It ends with [ErrNotPrivate] when the mode does.
func (c *Camera) TapBlurred(ctx context.Context, show func(play.Cue)) error {
	blurred := look{style: render.Blur, encoding: codec.Encoding{Codec: codec.H264}}
	for e := c.gate.current(); e.privacy.on; e = c.gate.current() {
		if err := c.tap(ctx, e, nil, show, func(ctx context.Context) *relay { return c.rendition(ctx, e, blurred) }); err != nil {
			return err
		}
	}
	return ErrNotPrivate
}

// tap follows a stream of one era, and returns eraOver if it is the era that ends.
func (c *Camera) tap(ctx context.Context, e *era, eraOver error, show func(play.Cue), open func(context.Context) *relay) error {
	tapped, cancel := within(e.ctx, ctx)
	defer cancel()
	for cue := range open(tapped).follow(tapped) {
		show(cue)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.ctx.Err() != nil:
		return ErrStopped
	case e.ctx.Err() != nil:
		return eraOver
	default:
		return ErrBehind
	}
}

// TapResults is [Camera.Results] as values, which are shared and must not be changed.
func (c *Camera) TapResults(ctx context.Context) <-chan video.Result {
	return c.findings.subscribe(ctx, resultsQueue)
}
