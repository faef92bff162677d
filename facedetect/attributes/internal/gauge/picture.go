// Package gauge takes measurements of a face from its pixels. The code that reads video and the code
// that fits its coefficients both measure with it, so that they cannot disagree.
package gauge

import (
	"math"
	"math/cmplx"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Point is x + yi in pixels of the upright picture. Multiplying by one turns clockwise and scales.
type Point = complex128

// Grid is a rectangle of cells that lies on a picture at any angle.
type Grid struct {
	Centre Point
	// Across and Down lead from one cell to the next.
	Across, Down  Point
	Columns, Rows int
}

// square is a grid of side x side square cells.
func square(centre, across Point, side int) Grid {
	return Grid{centre, across, across * 1i, side, side}
}

// at is the point x cells across and y down from the grid's first corner.
func (g Grid) at(x, y float64) Point {
	return g.Centre + times(g.Across, x-float64(g.Columns)/2) + times(g.Down, y-float64(g.Rows)/2)
}

// split covers the same rectangle with n x n times the cells.
func (g Grid) split(n int) Grid {
	return Grid{g.Centre, times(g.Across, 1/float64(n)), times(g.Down, 1/float64(n)), g.Columns * n, g.Rows * n}
}

// mirrored reads the same cells from right to left.
func (g Grid) mirrored() Grid {
	g.Across = -g.Across
	return g
}

func times(p Point, factor float64) Point { return complex(real(p)*factor, imag(p)*factor) }

// stored finds a grid of the upright picture in the frame as it is stored.
func stored(frame *codec.Frame, g Grid) Grid {
	width, height := frame.UprightSize()
	centre := g.Centre - complex(float64(width), float64(height))/2
	for _, p := range []*Point{&centre, &g.Across, &g.Down} {
		for range frame.Orientation.QuarterTurns & 3 {
			*p *= -1i
		}
		if frame.Orientation.Mirror {
			*p = -cmplx.Conj(*p)
		}
	}
	g.Centre = centre + complex(float64(frame.Y.Width), float64(frame.Y.Height))/2
	return g
}

// interpolate samples a plane at the centres of one row of cells. The plane's edge repeats.
func interpolate(cells []float32, plane *codec.Plane, g Grid, row int) {
	const one = 1 << 16
	start := g.at(0.5, float64(row)+0.5) - (0.5 + 0.5i)
	x, y := int64(real(start)*one), int64(imag(start)*one)
	dx, dy := int64(real(g.Across)*one), int64(imag(g.Across)*one)
	pix, stride := plane.Pix, int64(plane.Stride)
	lastX, lastY := int64(plane.Width-1)*one, int64(plane.Height-1)*one
	for i := range cells {
		u, v := min(max(x, 0), lastX), min(max(y, 0), lastY)
		left, right := u>>16, (u+one-1)>>16
		upper, lower := v>>16*stride, (v+one-1)>>16*stride
		a, b, c, d := int64(pix[upper+left]), int64(pix[upper+right]), int64(pix[lower+left]), int64(pix[lower+right])
		top, bottom := a*one+(b-a)*(u&(one-1)), c*one+(d-c)*(u&(one-1))
		cells[i] = float32(top*one+(bottom-top)*(v&(one-1))) / (one * one)
		x, y = x+dx, y+dy
	}
}

// brightness is the mean luma of each cell, row by row, shifted and scaled to a mean of zero and a
// deviation of one. Neither the lighting nor the frame's range then matters.
func brightness(frame *codec.Frame, g Grid) []float32 {
	const mostSamples = 4 // In each direction, for each cell.
	n := min(max(int(cmplx.Abs(g.Down)+0.5), 1), mostSamples)
	fine := stored(frame, g).split(n)
	cells, samples := make([]float32, g.Columns*g.Rows), make([]float32, fine.Columns)
	for row := range fine.Rows {
		interpolate(samples, &frame.Y, fine, row)
		for column := range g.Columns {
			for _, sample := range samples[column*n:][:n] {
				cells[row/n*g.Columns+column] += sample
			}
		}
	}
	standardise(cells, float64(n*n))
	return cells
}

// standardise leaves differences well under noise small, where they would otherwise be blown up.
func standardise(values []float32, noise float64) {
	var sum, squares float64
	for _, v := range values {
		sum, squares = sum+float64(v), squares+float64(v)*float64(v)
	}
	mean := sum / float64(len(values))
	gain := 1 / math.Sqrt(squares/float64(len(values))-mean*mean+noise*noise)
	for i, v := range values {
		values[i] = float32((float64(v) - mean) * gain)
	}
}

// paint fills a network's red, green and blue planes with values from 0 to 1, by the matrix of BT.601.
// The grid's sides must be even.
func paint(tensor []float32, frame *codec.Frame, g Grid) {
	var black, lumaGain, chromaGain float32 = 16, 1.0 / 219, 1.0 / 224
	if frame.FullRange {
		black, lumaGain, chromaGain = 0, 1.0/255, 1.0/255
	}
	g = stored(frame, g)
	half := Grid{g.Centre / 2, g.Across, g.Down, g.Columns / 2, g.Rows / 2}
	luma, u, v := make([]float32, g.Columns), make([]float32, half.Columns), make([]float32, half.Columns)
	for row := range g.Rows {
		interpolate(luma, &frame.Y, g, row)
		if row%2 == 0 {
			interpolate(u, &frame.U, half, row/2)
			interpolate(v, &frame.V, half, row/2)
		}
		plane := func(index int) []float32 { return tensor[(index*g.Rows+row)*g.Columns:][:len(luma)] }
		red, green, blue := plane(0), plane(1), plane(2)
		for i, y := range luma {
			y, cb, cr := (y-black)*lumaGain, (u[i/2]-128)*chromaGain, (v[i/2]-128)*chromaGain
			red[i], green[i], blue[i] = y+1.402*cr, y-0.344*cb-0.714*cr, y+1.772*cb
		}
	}
}
