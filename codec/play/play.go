// Package play is what a camera and its viewers have in common, whichever protocol joins them.
package play

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Cue is a picture, or a packet of sound, on its way to viewers.
type Cue struct {
	// At is when it is due. For a picture that is reordered, this is when to decode it.
	At time.Time
	// Sound, if not nil, is Opus, and takes the place of all that follows.
	Sound *codec.Sound

	Unit codec.AccessUnit
	// Overlay is the picture's result as one JSON line, or nil if there are no boxes to draw.
	Overlay []byte
	// Reordered says that the stream has B-frames.
	Reordered bool
	// Past marks the pictures of the current GOP that were due before the viewer came.
	Past bool
}

// Size is that of the cue's compressed data, in bytes.
func (c Cue) Size() int {
	if c.Sound != nil {
		return len(c.Sound.Data)
	}
	return len(c.Unit.Data)
}

// Caption is what a page is told with each picture. web/ui/src/media/captions.ts reads it.
type Caption struct {
	Result       json.RawMessage `json:"result,omitempty"`
	Mirror       bool            `json:"mirror,omitempty"`
	QuarterTurns int             `json:"quarter_turns,omitempty"`
}

// Caption describes a picture of a GOP that has this orientation.
func (c Cue) Caption(orientation codec.Orientation) Caption {
	return Caption{Result: c.Overlay, Mirror: orientation.Mirror, QuarterTurns: orientation.QuarterTurns}
}

// Viewing shows one viewer each cue when it is due, from a key unit on, until ctx ends or the viewer
// is cut off. It then says why. If show blocks for seconds, the viewer skips ahead.
type Viewing func(ctx context.Context, show func(Cue)) error

// Stream runs the viewing as a [codec.Stream].
func (v Viewing) Stream(ctx context.Context, deliver func(codec.AccessUnit)) error {
	hear := codec.Listener(ctx)
	return v(ctx, func(cue Cue) {
		if cue.Sound == nil {
			deliver(cue.Unit)
		} else if hear != nil {
			hear(*cue.Sound)
		}
	})
}

// Wish is the video that a viewer asks for. A camera in privacy mode is blurred whatever the wish.
type Wish string

// The wishes.
const (
	// Cheapest is the camera's own bits if the viewer can play them, and otherwise the same encoded again.
	Cheapest Wish = ""
	// Unconverted is refused with [ErrUnplayable] in that other case, for a viewer that has more to try.
	Unconverted Wish = "unconverted"
	// Converted is encoded again, for a viewer that has tried the camera's own bits in vain.
	Converted Wish = "converted"
	// Rendered has the boxes burned in.
	Rendered Wish = "rendered"
)

// ErrUnplayable says that the video that was wished for is none that the viewer can play.
var ErrUnplayable = errors.New("this player cannot decode the camera's video; use one that has H.264 or VP8")

// Player is what a viewer can decode.
type Player struct {
	// Codec is what to encode in for it: codec.H264, codec.VP8, or empty if it has neither.
	Codec string
	// Plays reports whether it can play the camera's own GOP that starts with key. Nil means any.
	Plays func(key Cue) bool
}
