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
	columns, rows := make([]tap, width), make([]tap, height)
	averaged := pic.y.aim(columns, rows, region)
	u, v := newChroma(&pic.u, region, area), newChroma(&pic.v, region, area)
	palette := newPalette(c.colours, pic)

	luma, tints := make([]uint8, width), make([]tint, width/2)
	for y, row := range rows {
		if y%2 == 0 {
			palette.tint(tints, u, v, y/2)
		}
		pic.y.row(luma, columns, row, averaged)
		red, green, blue := c.row(area, area.Min.Y+y)
		palette.colour(red, green, blue, luma, tints)
	}
}

// chroma holds the offsets of the sample nearest to each 2x2 pixels of an area.
type chroma struct {
	pix           []byte
	columns, rows []int
}

func newChroma(p *plane, region Box, area image.Rectangle) *chroma {
	return &chroma{p.pix, p.across.nearest(area.Dx()/2, region[0]/2, region[2]/2), p.down.nearest(area.Dy()/2, region[1]/2, region[3]/2)}
}

// palette turns samples into a network's values, by the matrix of BT.601. That of BT.709 differs
// too little to matter to a detector.
type palette struct{ luma, chroma [256]float32 }

// tint is what each colour adds to the luma.
type tint struct{ red, green, blue float32 }

func newPalette(colours colours, pic *picture) *palette {
	black, lumaRange, chromaRange := pic.levels()
	colours.gain *= pic.gain
	var p palette
	for i := range p.luma {
		p.luma[i] = (float32(i)-black)*255/lumaRange*colours.gain + colours.bias
		p.chroma[i] = (float32(i) - 128) * 255 / chromaRange * colours.gain
	}
	return &p
}

func (p *palette) tint(tints []tint, u, v *chroma, row int) {
	uRow, vRow := u.pix[u.rows[row]:], v.pix[v.rows[row]:]
	uColumns, vColumns := u.columns[:len(tints)], v.columns[:len(tints)]
	for i := range tints {
		cb, cr := p.chroma[uRow[uColumns[i]]], p.chroma[vRow[vColumns[i]]]
		tints[i] = tint{1.402 * cr, -0.344*cb - 0.714*cr, 1.772 * cb}
	}
}

func (p *palette) colour(red, green, blue []float32, luma []uint8, tints []tint) {
	red, green, blue = red[:len(luma)], green[:len(luma)], blue[:len(luma)]
	for right := 1; right < len(luma); right += 2 {
		left, t := right-1, &tints[right>>1]
		a, b := p.luma[luma[left]], p.luma[luma[right]]
		red[left], green[left], blue[left] = a+t.red, a+t.green, a+t.blue
		red[right], green[right], blue[right] = b+t.red, b+t.green, b+t.blue
	}
}
