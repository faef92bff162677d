// Package fragment writes and reads the fragmented MP4 of recordings.
//
// A file is a header and then any number of fragments, so it is whole after each append. Results lie
// between the fragments, in boxes that players skip.
package fragment

import (
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// Grain divides every stored time. It is a whole number of the video's ticks, so times come back exactly.
const Grain = 100 * time.Microsecond

// Entry is a picture, a packet of Opus or a result. A picture may also bring its own result.
// An entry with none of them is a break: what follows does not go on from what came before.
type Entry struct {
	Picture *codec.AccessUnit
	Sound   *codec.Sound
	Result  *video.Result
}

// IsBreak reports whether the entry is empty.
func (e Entry) IsBreak() bool { return e == Entry{} }

// IsKey reports whether decoding can start at the entry.
func (e Entry) IsKey() bool { return e.Picture != nil && e.Picture.Key }

// Time is a picture's decoding time, or when a sound or a result is presented.
func (e Entry) Time() time.Duration {
	switch {
	case e.Picture != nil:
		return e.Picture.DTS
	case e.Sound != nil:
		return e.Sound.PTS
	case e.Result != nil:
		return e.Result.PTS
	default:
		return 0
	}
}

// Size is about the memory that the entry holds, in bytes.
func (e Entry) Size() int {
	const overhead, perFace = 128, 128
	switch {
	case e.Picture != nil:
		return overhead + len(e.Picture.Data)
	case e.Sound != nil:
		return overhead + len(e.Sound.Data)
	case e.Result != nil:
		return overhead + perFace*len(e.Result.Faces)
	default:
		return 0
	}
}

// Shifted returns a copy that is later by some time.
func (e Entry) Shifted(by time.Duration) Entry {
	shift := func(t *time.Duration) { *t = (*t + by).Truncate(Grain) }
	if e.Picture != nil {
		e.Picture = new(*e.Picture)
		shift(&e.Picture.PTS)
		shift(&e.Picture.DTS)
	}
	if e.Sound != nil {
		e.Sound = new(*e.Sound)
		shift(&e.Sound.PTS)
	}
	if e.Result != nil {
		e.Result = new(*e.Result)
		shift(&e.Result.PTS)
	}
	return e
}
