package gauge

import (
	"math"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Eyes describes each eye's pixels, the right one mirrored to look like a left. The mesh's own lids
// say little, as it draws most shut eyes half open.
func (h *Head) Eyes(frame *codec.Frame) (left, right []float64) {
	const cellsPerSpan, columns, rows, block = 32, 26, 18, 4
	return edges(frame, h.grid(h.mean(leftEye), cellsPerSpan, columns, rows), block),
		edges(frame, h.grid(h.mean(rightEye), cellsPerSpan, columns, rows).mirrored(), block)
}

// rightShare is how far to trust the right eye over the left. The nose hides the further one.
func (h *Head) rightShare() float64 {
	const hidden = 0.7 // The sine of the yaw.
	turned := min(max(h.right.z/hidden, -1), 1)
	return (1 - turned*math.Abs(turned)) / 2
}

// Irises is how far the irises lie from halfway between the eyes' corners, in spans to the head's
// right and down. It means nothing for shut eyes.
func (h *Head) Irises(frame *codec.Frame) Point {
	share := h.rightShare()
	return times(h.iris(frame, leftEye), 1-share) + times(h.iris(frame, rightEye), share)
}

// iris looks for a dark patch with light on both sides, which a lash line or a shadow is not.
func (h *Head) iris(frame *codec.Frame, corners []int) Point {
	const (
		cellsPerSpan = 40
		// These are in cells.
		width, height, white = 7, 5, 3
		reachX, reachY       = 6, 3
		// The best places are averaged, by weights that rise this steeply, to get between the cells.
		sharpness = 6
	)
	g := h.grid(h.mean(corners), cellsPerSpan, width+2*white+2*reachX, height+2*reachY)
	cells := brightness(frame, g)
	var sum Point
	var total float64
	running := make([]float64, g.Columns+1)
	for top := range 2*reachY + 1 {
		for x := range g.Columns {
			running[x+1] = running[x]
			for y := top; y < top+height; y++ {
				running[x+1] += float64(cells[y*g.Columns+x]) / height
			}
		}
		for left := range 2*reachX + 1 {
			dark := running[left+white+width] - running[left+white]
			beside := running[left+2*white+width] - running[left] - dark
			weight := math.Exp(sharpness * (beside/(2*white)/2 - dark/width))
			sum += times(g.at(float64(left+white)+width/2.0, float64(top)+height/2.0), weight)
			total += weight
		}
	}
	return (times(sum, 1/total) - g.Centre) / h.unit()
}
