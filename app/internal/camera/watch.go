package camera

import (
	"context"
	"errors"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// The low-rate rendition.
const (
	lowSide    = 360
	lowBitRate = 400_000
)

var errNewFormat = errors.New("the camera's format has changed, so the viewer may now play it as it is")

// look is one form of the camera's video. All who need the same look share it.
type look struct {
	// own is the camera's own bits. Any other look is rendered.
	own      bool
	style    render.Style
	encoding codec.Encoding
}

// viewer is what decides a look, besides the camera.
type viewer struct {
	wish   play.Wish
	player play.Player
	// low says that it came when the budget was spent.
	low bool
}

// choose returns the cheapest look that the viewer may see and can play, for the GOP that starts with key.
func (v viewer) choose(private bool, key play.Cue) (look, error) {
	chosen := look{style: render.Plain, encoding: codec.Encoding{Codec: v.player.Codec}}
	low := v.low && v.player.Codec != ""
	if low {
		chosen.encoding.MaxSide, chosen.encoding.BitRate = lowSide, lowBitRate
	}
	switch {
	case private:
		chosen.style = render.Blur
	case v.wish == play.Rendered:
		chosen.style = render.Boxes
	case low, v.wish == play.Converted:
	case v.player.Plays == nil || v.player.Plays(key):
		return look{own: true}, nil
	case v.wish == play.Unconverted:
		return look{}, play.ErrUnplayable
	}
	if v.player.Codec == "" {
		return look{}, play.ErrUnplayable
	}
	return chosen, nil
}

// Watch returns a viewing, which is good until viewers are next cut off, or [play.ErrUnplayable] or [ErrFull].
func (c *Camera) Watch(wish play.Wish, player play.Player) (play.Viewing, error) {
	if c.audience.budget.full() {
		return nil, ErrFull
	}
	v, admission, now := viewer{wish: wish, player: player}, c.gate.admission(), c.gate.current()
	if gop := now.source.gop(); gop != nil {
		if _, err := v.choose(now.privacy.on, gop[0]); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, show func(play.Cue)) error {
		ctx, cancel := within(admission, ctx)
		defer cancel()
		seat := c.audience.enter()
		defer seat.leave()
		s := session{camera: c, viewer: v, seat: seat, show: show}
		for ctx.Err() == nil {
			if err := s.watch(ctx, c.gate.current()); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	}, nil
}

// session is a viewing under way.
type session struct {
	viewer
	camera *Camera
	seat   *seat
	show   func(play.Cue)
	// first is the key unit that it started at.
	first *play.Cue
}

// watch shows one look, until the era ends, another look suits better, or the viewer falls far behind.
func (s *session) watch(ctx context.Context, e *era) error {
	shown, cancel := within(e.ctx, ctx)
	defer cancel()
	gop := s.camera.awaitGOP(shown, e)
	if gop == nil {
		return nil
	}
	if s.first == nil {
		// The rendered output feeds the venue's own screens and mixer, so it is never lowered.
		s.first, s.low = &gop[0], s.seat.claim(s.wish != play.Rendered)
	}
	current, err := s.suited(e, gop[0])
	if err != nil {
		return err
	}
	stream := e.source
	if !current.own {
		stream = s.camera.rendition(shown, e, current)
	}
	for cue := range stream.follow(shown) {
		if ctx.Err() != nil || cue.Unit.Key && s.outgrown(e, current, cue) {
			break
		}
		s.seat.sent(cue.Size())
		s.show(cue)
	}
	return nil
}

func (s *session) suited(e *era, key play.Cue) (look, error) {
	changed := key.Unit.Format.Codec != s.first.Unit.Format.Codec || s.first.Reordered && !key.Reordered
	if s.wish == play.Converted && changed {
		return look{}, errNewFormat
	}
	return s.choose(e.privacy.on, key)
}

// outgrown reports whether the camera's format now calls for another look. key is the current look's.
func (s *session) outgrown(e *era, current look, key play.Cue) bool {
	if !current.own {
		gop := e.source.gop()
		if gop == nil {
			return false
		}
		key = gop[0]
	}
	better, err := s.suited(e, key)
	return err != nil || better != current
}
