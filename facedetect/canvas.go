package facedetect

import "image"

// canvas is a detector's input. Like video it has a colour for each block of 2x2 pixels, which spares us converting it,
// and it has a plane for each of a block's six values: the lumas from 0 to 255, row by row, and Cb and Cr around 0.
type canvas struct {
	shape  Shape
	tensor []float32
}

const cbPlane, crPlane, canvasPlanes = 4, 5, 6

// tints are what Cb and Cr add to red, green and blue in BT.601. BT.709 differs too little to matter to a detector.
var tints = [3][2]float32{{0, 1.402}, {-0.344, -0.714}, {1.772, 0}}

// share is how much a plane adds to the red, green or blue of the pixel in a row and column of its block.
func share(plane, colour, row, column int) float32 {
	switch plane {
	case cbPlane, crPlane:
		return tints[colour][plane-cbPlane]
	case 2*row + column:
		return 1
	}
	return 0
}

// blocks is the part of a plane that holds row y of the pixels of an area, whose sides are even.
func (c canvas) blocks(plane int, area image.Rectangle, y int) []float32 {
	return c.tensor[(plane*c.shape.Height/2+y/2)*(c.shape.Width/2):][area.Min.X/2 : area.Max.X/2]
}

// erase blackens an area, so that nothing of an earlier run can sway this one.
func (c canvas) erase(area image.Rectangle) {
	for plane := range canvasPlanes {
		for y := area.Min.Y; y < area.Max.Y; y += 2 {
			clear(c.blocks(plane, area, y))
		}
	}
}

// paint scales a region of a picture into an area. Values are not clamped: the networks do not mind.
func (c canvas) paint(area image.Rectangle, pic *picture, region Box) {
	black, lumaRange, chromaRange := pic.levels()
	c.paintLuma(area, &pic.y, region, newLevels(black, 255/lumaRange*pic.gain))
	chroma, halved := newLevels(128, 255/chromaRange*pic.gain), Box{region[0] / 2, region[1] / 2, region[2] / 2, region[3] / 2}
	c.paintChroma(cbPlane, area, &pic.u, halved, chroma)
	c.paintChroma(crPlane, area, &pic.v, halved, chroma)
}

// levels gives the value for each sample.
type levels [256]float32

func newLevels(zero, gain float32) *levels {
	var l levels
	for sample := range l {
		l[sample] = (float32(sample) - zero) * gain
	}
	return &l
}

func (c canvas) paintLuma(area image.Rectangle, p *plane, region Box, levels *levels) {
	columns, rows, samples := make([]tap, area.Dx()), make([]tap, area.Dy()), make([]uint8, area.Dx())
	averaged := p.aim(columns, rows, region)
	for y, row := range rows {
		p.row(samples, columns, row, averaged)
		left := c.blocks(y%2*2, area, area.Min.Y+y)
		right := c.blocks(y%2*2+1, area, area.Min.Y+y)[:len(left)]
		for i := range left {
			pair := samples[2*i : 2*i+2 : 2*i+2]
			left[i], right[i] = levels[pair[0]], levels[pair[1]]
		}
	}
}

func (c canvas) paintChroma(plane int, area image.Rectangle, p *plane, region Box, levels *levels) {
	columns := p.across.nearest(area.Dx()/2, region[0], region[2])
	for y, row := range p.down.nearest(area.Dy()/2, region[1], region[3]) {
		samples, blocks := p.pix[row:], c.blocks(plane, area, area.Min.Y+2*y)[:len(columns)]
		for i, column := range columns {
			blocks[i] = levels[samples[column]]
		}
	}
}

// colour fills a red, a green and a blue plane with gain times a value from 0 to 255, plus bias.
func (c canvas) colour(planes []float32, gain, bias float32) {
	whole := image.Rect(0, 0, c.shape.Width, c.shape.Height)
	for _, tint := range tints {
		for y := range c.shape.Height {
			cb, cr := c.blocks(cbPlane, whole, y), c.blocks(crPlane, whole, y)
			for column := range 2 {
				for i, luma := range c.blocks(y%2*2+column, whole, y) {
					planes[2*i+column] = (luma+tint[0]*cb[i]+tint[1]*cr[i])*gain + bias
				}
			}
			planes = planes[c.shape.Width:]
		}
	}
}
