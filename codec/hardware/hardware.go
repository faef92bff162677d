// Package hardware chooses a hardware decoder, and stands software behind it. It trusts a device with
// nothing: what a device gives is checked, and whatever it fails at is decoded again in software.
package hardware

import (
	"fmt"
	"hash/crc32"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Device is a hardware decoder. Any goroutine may call it.
type Device interface {
	Name() string
	// Describe reads the headers of a key unit, and reports whether hardware can be asked to decode such video.
	// It does not touch the hardware.
	Describe(key codec.AccessUnit) (Stream, bool)
	// Open starts a session for GOPs like the one that key starts.
	Open(stream Stream, key codec.AccessUnit) (Session, error)
}

// Session decodes one GOP at a time, exactly, into frames that outlive it. Unlike software it reports
// damage as an error, and it ignores Discard.
type Session interface {
	codec.Decoder
	// Reset readies a flushed session for another GOP, if it can be.
	Reset() bool
}

// Stream is a kind of video. A device may do well at one and fail at another.
type Stream struct {
	Codec         string
	Width, Height int
	// Setup tells apart streams that differ in other ways, such as their profile.
	Setup uint32
}

func (s Stream) String() string { return fmt.Sprintf("%s at %dx%d", s.Codec, s.Width, s.Height) }

// Software makes the decoders that never need hardware.
type Software struct {
	// Fast is the one for analysis. Exact gives the very pixels that the codec's standard defines.
	Fast, Exact func(codec.Format) (codec.Decoder, error)
}

// decodeAll runs a whole GOP through a decoder.
func decodeAll(decoder codec.Decoder, units []codec.AccessUnit, receive func(*codec.Frame) error) error {
	for _, unit := range units {
		if err := decoder.Decode(unit, receive); err != nil {
			return err
		}
	}
	return decoder.Flush(receive)
}

// exactSums returns the checksum of each frame of a GOP.
func (s Software) exactSums(units ...codec.AccessUnit) (sums []uint32, err error) {
	decoder, err := s.Exact(*units[0].Format)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	err = decodeAll(decoder, units, func(frame *codec.Frame) error {
		defer frame.Release()
		sums = append(sums, checksum(frame))
		return nil
	})
	return sums, err
}

func checksum(frame *codec.Frame) (sum uint32) {
	for _, plane := range []codec.Plane{frame.Y, frame.U, frame.V} {
		for y := range plane.Height {
			sum = crc32.Update(sum, crc32.IEEETable, plane.Row(y))
		}
	}
	return sum
}

func releaseAll(frames []*codec.Frame) {
	for _, frame := range frames {
		frame.Release()
	}
}

// into returns a receiver that collects frames.
func into(frames *[]*codec.Frame) func(*codec.Frame) error {
	return func(frame *codec.Frame) error {
		*frames = append(*frames, frame)
		return nil
	}
}
