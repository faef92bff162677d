package scene

import (
	"image/color"
	"testing"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Decoded renders the clip as a decoder would give it, without the help of FFmpeg.
func (c Clip) Decoded(t testing.TB) (frames []*codec.Frame) {
	t.Helper()
	c = c.withDefaults()
	plane := func(shrink int) codec.Plane {
		width, height := c.Width/shrink, c.Height/shrink
		return codec.Plane{Pix: make([]byte, width*height), Width: width, Height: height, Stride: width}
	}
	for picture := range c.paint(c.cards(t)) {
		f := &codec.Frame{Y: plane(1), U: plane(2), V: plane(2), FullRange: true}
		f.PTS = time.Duration(len(frames)) * time.Second / time.Duration(c.FPS)
		for y := range c.Height {
			for x := range c.Width {
				rgb, shared := picture.Pix[picture.PixOffset(x, y):], y/2*f.U.Stride+x/2
				f.Y.Pix[y*c.Width+x], f.U.Pix[shared], f.V.Pix[shared] = color.RGBToYCbCr(rgb[0], rgb[1], rgb[2])
			}
		}
		frames = append(frames, f)
	}
	return frames
}
