package gauge

import (
	"math"
	"math/cmplx"

	"github.com/mobilestorm/mobilestorm/codec"
)

// The lock sees a band across the eyes. The tip of the nose and the mouth would drag it as they move.
const lockCellsPerSpan, lockColumns, lockRows = 18, 32, 14

// Lock holds on to a head between runs of the mesh, at a small part of their cost. A detector's box
// strays by more than an eye's height, so it aligns the face's pixels by Lucas and Kanade's method.
type Lock struct {
	// latest is the head as it was last followed.
	latest *Head
	cells  []lockCell
	// power is the sum of the squares of each of the cells' changes.
	power [4]float64
}

type lockCell struct {
	index      int
	brightness float64
	// change is how the brightness falls as the head moves right, moves down, grows and turns.
	change [4]float64
}

func (h *Head) lockGrid() Grid {
	return h.grid(h.betweenEyes().plus(h.down.times(h.span/12)), lockCellsPerSpan, lockColumns, lockRows)
}

// NewLock remembers how a head looks in a frame.
func NewLock(frame *codec.Frame, h *Head) *Lock {
	g, unit := h.lockGrid(), h.unit()
	cells := brightness(frame, g)
	eyes := [2]Point{h.place(h.mean(leftEye)), h.place(h.mean(rightEye))}
	l := &Lock{latest: h, cells: make([]lockCell, 0, len(cells))}
	for y := 1; y < g.Rows-1; y++ {
		for x := 1; x < g.Columns-1; x++ {
			i, at := y*g.Columns+x, g.at(float64(x)+0.5, float64(y)+0.5)
			// A blink or a glance is no movement of the head.
			if inEye((at-eyes[0])/unit) || inEye((at-eyes[1])/unit) {
				continue
			}
			dx := float64(cells[i+1]-cells[i-1]) / 2 / real(g.Across/unit)
			dy := float64(cells[i+g.Columns]-cells[i-g.Columns]) / 2 / imag(g.Down/unit)
			p := (at - g.Centre) / unit
			cell := lockCell{i, float64(cells[i]), [4]float64{dx, dy, dx*real(p) + dy*imag(p), dy*real(p) - dx*imag(p)}}
			for k, change := range cell.change {
				l.power[k] += change * change
			}
			l.cells = append(l.cells, cell)
		}
	}
	return l
}

func inEye(spans Point) bool { return math.Abs(real(spans)) < 0.15 && math.Abs(imag(spans)) < 0.1 }

// Follow finds the head in the next frame, given about how far it has moved. likeness is the
// correlation of its pixels with those that the mesh saw: it falls as the head turns or is covered.
func (l *Lock) Follow(frame *codec.Frame, guess Point) (head *Head, likeness float64) {
	const (
		mostSteps = 10
		settled   = 0.004 // Spans.
	)
	head, likeness = l.latest.moved(0, guess, 1), math.Inf(-1)
	for next, steps := head, 0; steps < mostSteps; steps++ {
		g := next.lockGrid()
		shift, turn, nextLikeness := l.compare(brightness(frame, g))
		if nextLikeness <= likeness {
			break
		}
		head, likeness = next, nextLikeness
		if cmplx.Abs(shift)+cmplx.Abs(turn-1) < settled {
			break
		}
		next = head.moved(g.Centre, shift*head.unit(), turn)
	}
	l.latest = head
	return head, likeness
}

// compare gives the move that would best line the cells up. A face is so nearly symmetrical that
// each of the move's four parts can be solved for alone.
func (l *Lock) compare(cells []float32) (shift, turn Point, likeness float64) {
	var move [4]float64
	var squares float64
	for _, cell := range l.cells {
		difference := cell.brightness - float64(cells[cell.index])
		squares += difference * difference
		for k, change := range cell.change {
			move[k] += difference * change
		}
	}
	for k := range move {
		move[k] /= l.power[k] + 1 // A blank face has no power.
	}
	return complex(move[0], move[1]), cmplx.Exp(complex(move[2], move[3])), 1 - squares/float64(len(l.cells))/2
}
