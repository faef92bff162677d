package facedetect

import (
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

func flatFrame(width, height int, y, u, v uint8) *codec.Frame {
	halfWidth, halfHeight := (width+1)/2, (height+1)/2
	return &codec.Frame{Y: flatPlane(width, height, y), U: flatPlane(halfWidth, halfHeight, u), V: flatPlane(halfWidth, halfHeight, v)}
}

func TestACanvasKeepsColoursOfEitherRange(t *testing.T) {
	videoRed, fullRed := flatFrame(3, 1, 81, 90, 240), flatFrame(3, 1, 76, 85, 255)
	fullRed.FullRange = true
	for _, frame := range []*codec.Frame{videoRed, fullRed} {
		c, pic, colours := canvas{Shape{2, 2}, make([]float32, canvasPlanes)}, upright(frame), make([]float32, 12)
		pic.gain = 1
		c.paint(image.Rect(0, 0, 2, 2), &pic, Box{-5, -5, 20, 20})
		c.colour(colours, 1, 0)
		require.InDeltaSlice(t, []float32{255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0}, colours, 2)
	}
}

func TestACanvasKeepsEachPixelInItsPlace(t *testing.T) {
	frame := flatFrame(4, 4, 0, 128, 128)
	frame.FullRange = true
	var want []float32
	for i := range frame.Y.Pix {
		frame.Y.Pix[i], want = uint8(100+i), append(want, float32(100+i))
	}
	c, pic, colours := canvas{Shape{4, 4}, make([]float32, 4*canvasPlanes)}, upright(frame), make([]float32, 3*16)
	c.paint(image.Rect(0, 0, 4, 4), &pic, pic.bounds())
	c.colour(colours, 1, 0)
	require.Equal(t, slices.Repeat(want, 3), colours)
}

func TestFramesAreReadUpright(t *testing.T) {
	for orientation, want := range map[codec.Orientation][]uint8{
		{}:                              {1, 2, 3, 4},
		{QuarterTurns: 1}:               {3, 1, 4, 2},
		{QuarterTurns: 2}:               {4, 3, 2, 1},
		{QuarterTurns: 3}:               {2, 4, 1, 3},
		{Mirror: true}:                  {2, 1, 4, 3},
		{Mirror: true, QuarterTurns: 1}: {4, 2, 3, 1},
	} {
		pic := upright(&codec.Frame{Y: codec.Plane{Pix: []byte{1, 2, 0, 3, 4}, Width: 2, Height: 2, Stride: 3}, Orientation: orientation})
		got := make([]uint8, 4)
		pic.y.grid(got, 2, pic.bounds())
		require.Equal(t, want, got, "%+v", orientation)
	}
}

func BenchmarkPaintAScanOf1080p(b *testing.B) {
	pic, shape := upright(flatFrame(1920, 1080, 81, 90, 240)), yuNet.shapes[1]
	c := canvas{shape, make([]float32, canvasPlanes*shape.Width*shape.Height/4)}
	for b.Loop() {
		c.paint(image.Rect(0, 0, shape.Width, shape.Height), &pic, pic.bounds())
	}
}

func TestOnlyDimPicturesAreBrightened(t *testing.T) {
	gain := func(frame *codec.Frame) float32 { return upright(frame).gain }
	require.EqualValues(t, 1, gain(flatFrame(32, 32, 120, 128, 128)))
	require.EqualValues(t, 2, gain(flatFrame(32, 32, 16+wellLit/2, 128, 128)))
	require.EqualValues(t, mostGain, gain(flatFrame(32, 32, 0, 128, 128)))

	stage := flatFrame(32, 32, 16, 128, 128)
	copy(stage.Y.Pix, flatPlane(32, 6, 255).Pix)
	require.EqualValues(t, 1, gain(stage), "a lit stage in a dark hall would be washed out")
}
