package camera

import (
	"encoding/binary"
	"errors"
	"image"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Frame is a decoded picture, as the camera stored it.
type Frame struct {
	// Image is 4:2:0. Its samples run from 16 to 235 unless FullRange is set.
	Image       image.YCbCr
	FullRange   bool
	Orientation codec.Orientation
	// Time rises with each frame of the camera.
	Time time.Duration
}

type frameHead struct {
	Width, Height, QuarterTurns int32
	Mirror, FullRange           bool
	Time                        time.Duration
}

// MarshalBinary writes a head and the three planes, with no gaps between rows.
func (f *Frame) MarshalBinary() ([]byte, error) {
	size := f.Image.Rect.Size()
	head := frameHead{int32(size.X), int32(size.Y), int32(f.Orientation.QuarterTurns), f.Orientation.Mirror, f.FullRange, f.Time}
	data, err := binary.Append(make([]byte, 0, binary.Size(head)+(size.X+1)*(size.Y+1)*3/2), binary.LittleEndian, head)
	appendPlane := func(samples []byte, stride, width, height int) {
		for y := range height {
			data = append(data, samples[y*stride:][:width]...)
		}
	}
	appendPlane(f.Image.Y, f.Image.YStride, size.X, size.Y)
	appendPlane(f.Image.Cb, f.Image.CStride, (size.X+1)/2, (size.Y+1)/2)
	appendPlane(f.Image.Cr, f.Image.CStride, (size.X+1)/2, (size.Y+1)/2)
	return data, err
}

// UnmarshalBinary keeps the data as the frame's samples.
func (f *Frame) UnmarshalBinary(data []byte) error {
	var head frameHead
	start, err := binary.Decode(data, binary.LittleEndian, &head)
	width, height := int(head.Width), int(head.Height)
	luma, chroma := width*height, (width+1)/2*((height+1)/2)
	if data = data[start:]; err != nil || min(width, height) < 1 || len(data) != luma+2*chroma {
		return errors.New("the payload is not a frame")
	}
	*f = Frame{
		Image: image.YCbCr{
			Y: data[:luma], Cb: data[luma:][:chroma], Cr: data[luma+chroma:], YStride: width, CStride: (width + 1) / 2,
			SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rect(0, 0, width, height),
		},
		FullRange: head.FullRange, Orientation: codec.Orientation{Mirror: head.Mirror, QuarterTurns: int(head.QuarterTurns)}, Time: head.Time,
	}
	return nil
}
