package gauge

import (
	"math"

	"github.com/mobilestorm/mobilestorm/codec"
)

const directions = 8

// edges describes a grid by how much edge runs in each direction in each block of its cells: a
// histogram of oriented gradients. The grid has whole blocks, and a border of one cell around them.
func edges(frame *codec.Frame, g Grid, block int) []float64 {
	cells := brightness(frame, g)
	across, down := (g.Columns-2)/block, (g.Rows-2)/block
	// Each cell is shared among the four nearest blocks, so the sums have a border too.
	stride := (across + 2) * directions
	sums := make([]float32, stride*(down+2))
	shareOf := func(cell int) (first int, second float32) {
		position := (float32(cell)-0.5)/float32(block) + 0.5
		return int(position), position - float32(int(position))
	}
	for y := 1; y < g.Rows-1; y++ {
		row, lower := shareOf(y)
		for x := 1; x < g.Columns-1; x++ {
			column, right := shareOf(x)
			i := y*g.Columns + x
			for _, part := range resolve(cells[i+1]-cells[i-1], cells[i+g.Columns]-cells[i-g.Columns]) {
				sum := sums[row*stride+column*directions+part.direction:]
				above, below := part.strength*(1-lower), part.strength*lower
				sum[0] += above * (1 - right)
				sum[directions] += above * right
				sum[stride] += below * (1 - right)
				sum[stride+directions] += below * right
			}
		}
	}

	features, total := make([]float64, 0, across*down*directions), 1.0
	for row := 1; row <= down; row++ {
		for _, sum := range sums[row*stride+directions:][:across*directions] {
			features, total = append(features, float64(sum)), total+float64(sum)
		}
	}
	for i, sum := range features {
		features[i] = math.Sqrt(sum * float64(len(features)) / total)
	}
	return features
}

type gradient struct {
	direction int
	strength  float32
}

// resolve splits a gradient between the nearest axis, 0 to 3, and the nearest diagonal, 4 to 7.
func resolve(x, y float32) [2]gradient {
	var leftward, upward int
	if x < 0 {
		x, leftward = -x, 1
	}
	if y < 0 {
		y, upward = -y, 1
	}
	diagonal := 4 + leftward + 2*upward
	if x > y {
		return [2]gradient{{leftward, x - y}, {diagonal, y * math.Sqrt2}}
	}
	return [2]gradient{{2 + upward, y - x}, {diagonal, x * math.Sqrt2}}
}
