// Package codec holds the vocabulary of compressed and decoded video, free of any library or protocol.
package codec

import (
	"context"
	"errors"
	"time"
)

// Codecs that cameras send. Files may use any other name that FFmpeg knows.
const (
	H264 = "h264"
	H265 = "hevc"
	VP8  = "vp8"
)

// Format is what a decoder must know before its first access unit.
type Format struct {
	// Codec is FFmpeg's name for the codec.
	Codec string
	// Extra is codec set-up that is not in the stream. H.264 and H.265 never need it.
	Extra []byte
	// Width and Height are the stored size, or zero where only the stream says.
	Width, Height int
	Orientation   Orientation
}

// UprightSize is the size of its pictures as a viewer sees them.
func (f *Format) UprightSize() (width, height int) {
	if f.Orientation.QuarterTurns%2 != 0 {
		return f.Height, f.Width
	}
	return f.Width, f.Height
}

// AccessUnit is one compressed picture. It is never changed once it has been handed on.
type AccessUnit struct {
	// Data is Annex B for H.264 and H.265, with the parameter sets at the head of every key unit.
	Data []byte
	// PTS and DTS are the presentation and decoding times.
	PTS, DTS time.Duration
	// Key marks a unit from which all later ones decode without any earlier one: the start of a GOP.
	Key bool
	// Discard marks a unit that is decoded but not shown, such as an edit list's pre-roll.
	Discard bool
	// Format is set on key units.
	Format *Format
}

// Stream is one connection to a camera. It delivers access units in decoding order, from one goroutine
// at a time and starting at a key unit, until the camera goes away or ctx ends, and then says why.
// Its times may start anywhere. deliver must not block. It brings sound only to a [Listener].
type Stream func(ctx context.Context, deliver func(AccessUnit)) error

// ErrLoginRefused is wrapped by the error of a [Stream] whose login the camera would not take.
var ErrLoginRefused = errors.New("refused the username or password")

// Decoder turns the access units of one GOP into frames, in display order and possibly late.
// The receiver of a frame releases it, also when it returns an error.
type Decoder interface {
	Decode(unit AccessUnit, receive func(*Frame) error) error
	// Flush hands over the frames still held at the end of the GOP.
	Flush(receive func(*Frame) error) error
	Close()
}
