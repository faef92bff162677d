package codec

import "slices"

// CopyUpright makes to a copy of the frame as a viewer sees it. Unlike a decoder's frame, the copy
// may be painted on. It reuses the memory of to's planes.
func (f *Frame) CopyUpright(to *Frame) {
	f.Y.copyTurned(&to.Y, f.Orientation)
	f.U.copyTurned(&to.U, f.Orientation)
	f.V.copyTurned(&to.V, f.Orientation)
	to.FullRange, to.Look, to.PTS, to.Orientation = f.FullRange, f.Look, f.PTS, Orientation{}
	if f.Orientation.QuarterTurns%2 != 0 {
		slices.Reverse(to.Look.PixelAspect[:])
	}
}

// Row returns the samples of one row.
func (p Plane) Row(y int) []byte { return p.Pix[y*p.Stride:][:p.Width] }

func (p Plane) copyTurned(to *Plane, orientation Orientation) {
	// The copy's top left sample is at start, and its neighbours are right and down from there.
	start, right, down, width, height := 0, 1, p.Stride, p.Width, p.Height
	if orientation.Mirror {
		start, right = width-1, -1
	}
	for range orientation.QuarterTurns & 3 {
		start, right, down, width, height = start+(height-1)*down, -down, right, height, width
	}
	*to = Plane{Pix: slices.Grow(to.Pix[:0], width*height)[:width*height], Width: width, Height: height, Stride: width}
	for y := range height {
		row, from := to.Row(y), start+y*down
		if right == 1 {
			copy(row, p.Pix[from:])
			continue
		}
		for x := range row {
			row[x] = p.Pix[from+x*right]
		}
	}
}
