package codec

import (
	"sync/atomic"
	"time"
)

// Orientation turns a stored picture upright: first mirror it left to right, then turn it clockwise.
type Orientation struct {
	Mirror       bool
	QuarterTurns int
}

// Plane is one channel of 8-bit samples.
type Plane struct {
	Pix                   []byte
	Width, Height, Stride int
}

// Look is what a screen needs, and analysis does not, to show samples rightly. Zeros are unknown.
type Look struct {
	// Primaries, Transfer and Matrix are the code points of ITU-T H.273.
	Primaries, Transfer, Matrix int
	// PixelAspect is a pixel's width and height.
	PixelAspect [2]int
}

// Frame is a decoded YUV 4:2:0 picture as it is stored, which may not be upright.
// Its planes belong to the decoder: they are read-only, and valid until the last Release.
type Frame struct {
	Y, U, V     Plane
	FullRange   bool
	Look        Look
	Orientation Orientation
	PTS         time.Duration
	// Free, if set, is called by the last Release.
	Free func()

	extraOwners atomic.Int32
}

// UprightSize is the size of the picture as a viewer sees it.
func (f *Frame) UprightSize() (width, height int) {
	if f.Orientation.QuarterTurns%2 != 0 {
		return f.Y.Height, f.Y.Width
	}
	return f.Y.Width, f.Y.Height
}

// Retain adds an owner, who must call Release.
func (f *Frame) Retain() { f.extraOwners.Add(1) }

// Release gives up one owner's share. A new frame has one owner.
func (f *Frame) Release() {
	if f.extraOwners.Add(-1) == -1 && f.Free != nil {
		f.Free()
	}
}
