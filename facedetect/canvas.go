package facedetect

import (
	"image"
	"slices"
)

// canvas is a network's input tensor, painted straight from YUV planes.
type canvas struct {
	shape   Shape
	colours colours
	tensor  []float32
}

// erase blackens an area, so that nothing of an earlier run can sway this one.
func (c canvas) erase(area image.Rectangle) {
	black := slices.Repeat([]float32{c.colours.bias}, area.Dx())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		red, green, blue := c.row(area, y)
		copy(red, black)
		copy(green, black)
		copy(blue, black)
	}
}

func (c canvas) row(area image.Rectangle, y int) (red, green, blue []float32) {
	channel := func(index int) []float32 {
		return c.tensor[(index*c.shape.Height+y)*c.shape.Width:][area.Min.X:area.Max.X]
	}
	if c.colours.blueFirst {
		return channel(2), channel(1), channel(0)
	}
	return channel(0), channel(1), channel(2)
}

// paint scales a region of a picture into an area whose sides are even. Like the source, the
// result has one colour for each 2x2 pixels. Values are not clamped: the networks do not mind.
func (c canvas) paint(area image.Rectangle, pic *picture, region Box) {
	width, height := area.Dx(), area.Dy()
	half := Box{region[0] / 2, region[1] / 2, region[2] / 2, region[3] / 2}
	y := newSampler(&pic.y, region, width, height)
	u := newSampler(&pic.u, half, width/2, height/2)
	v := newSampler(&pic.v, half, width/2, height/2)

	lumaGain, chromaGain, black := c.colours.gain, c.colours.gain, c.colours.bias
	if !pic.fullRange {
		lumaGain *= 255.0 / 219
		chromaGain *= 255.0 / 224
		black -= 16 * lumaGain
	}
	tints := make([]tint, width/2)
	for row := range height {
		if row%2 == 0 {
			cr := v.row(row / 2)
			for i, cb := range u.row(row / 2) {
				tints[i] = newTint((float32(cb)-128)*chromaGain, (float32(cr[i])-128)*chromaGain, black)
			}
		}
		red, green, blue := c.row(area, area.Min.Y+row)
		colourRow(red, green, blue, y.row(row), lumaGain, tints)
	}
}

// tint is what each colour adds to the luma.
type tint struct{ red, green, blue float32 }

// newTint uses the matrix of BT.601. That of BT.709 differs too little to matter to a detector.
func newTint(cb, cr, black float32) tint {
	return tint{black + 1.402*cr, black - 0.344*cb - 0.714*cr, black + 1.772*cb}
}

func colourRow(red, green, blue []float32, luma []uint8, gain float32, tints []tint) {
	red, green, blue = red[:len(luma)], green[:len(luma)], blue[:len(luma)]
	for i, sample := range luma {
		light, t := float32(sample)*gain, &tints[i>>1]
		red[i], green[i], blue[i] = light+t.red, light+t.green, light+t.blue
	}
}

// sampler scales a region of a plane, a row at a time.
type sampler struct {
	plane         *plane
	columns, rows []tap
	cells         []uint8
}

func newSampler(p *plane, region Box, width, height int) sampler {
	s := sampler{p, make([]tap, width), make([]tap, height), make([]uint8, width)}
	p.across.spread(s.columns, region[0], region[2])
	p.down.spread(s.rows, region[1], region[3])
	return s
}

func (s *sampler) row(index int) []uint8 {
	s.plane.row(s.cells, s.columns, s.rows[index])
	return s.cells
}
