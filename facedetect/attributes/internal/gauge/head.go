package gauge

import (
	"math"
	"math/cmplx"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// Points of the mesh, by their numbers in MediaPipe's canonical face. Left is the picture's left.
var (
	leftEye, rightEye = []int{33, 133}, []int{263, 362}
	// leftSide and rightSide mirror each other: eye corners, brow, temple, cheek and jaw.
	leftSide  = []int{33, 133, 70, 21, 127, 234, 93, 58}
	rightSide = []int{263, 362, 300, 251, 356, 454, 323, 288}
	forehead  = []int{10, 151, 109, 338}
	lowerFace = []int{2, 164, 205, 425, 152}
)

// Head is a face's mesh, and the axes that turn with it.
type Head struct {
	// Clarity runs from 0, for a face that is smeared or covered, to 1.
	Clarity float64

	points []vector
	// right, down and back have a length of one. They are x, y and z for a head that faces the camera.
	right, down, back vector
	// span is the distance between the eyes, which is the unit of every measurement.
	span float64
	// The head has moved since the mesh saw it: a point p is now at p*turn + shift.
	turn, shift Point
}

// newHead is nil for points that have no breadth or height.
func newHead(points []vector, clarity float64) *Head {
	h := &Head{Clarity: clarity, points: points, turn: 1}
	h.right = h.mean(rightSide).minus(h.mean(leftSide)).unit()
	h.back = h.right.cross(h.mean(lowerFace).minus(h.mean(forehead))).unit()
	h.down = h.back.cross(h.right)
	h.span = h.mean(rightEye).minus(h.mean(leftEye)).length()
	if h.span < 1 || math.IsNaN(h.down.length()) || h.right.flat() == 0 {
		return nil
	}
	return h
}

// Clear reports whether the mesh could make the face out. If not, it still gives a rough pose.
func (h *Head) Clear() bool { return h.Clarity >= 0.5 }

func (h *Head) mean(numbers []int) vector {
	var sum vector
	for _, n := range numbers {
		sum = sum.plus(h.points[n])
	}
	return sum.times(1 / float64(len(numbers)))
}

func (h *Head) place(v vector) Point { return v.flat()*h.turn + h.shift }

// level is the direction of the line through the eyes, in the picture.
func (h *Head) level() Point { return cmplx.Rect(1, cmplx.Phase(h.right.flat()*h.turn)) }

// unit is one span along that line.
func (h *Head) unit() Point { return times(h.level(), h.span*cmplx.Abs(h.turn)) }

// Nudged is the head moved by so many spans to its right and down, and turned about its eyes.
func (h *Head) Nudged(spans, turn Point) *Head {
	return h.moved(h.place(h.betweenEyes()), spans*h.unit(), turn)
}

func (h *Head) moved(pivot, shift, turn Point) *Head {
	moved := *h
	moved.turn, moved.shift = h.turn*turn, (h.shift-pivot)*turn+pivot+shift
	return &moved
}

func (h *Head) betweenEyes() vector { return h.mean(leftEye).plus(h.mean(rightEye)).times(0.5) }

// Angles gives the mesh's pose in degrees. The head is pitched first, then yawed, then rolled about
// the camera's axis, so that turning the picture changes the roll alone.
func (h *Head) Angles() (yaw, pitch, roll float64) {
	return degrees(math.Atan2(h.right.z, cmplx.Abs(h.right.flat()))), degrees(math.Atan2(-h.down.z, h.back.z)), degrees(cmplx.Phase(h.level()))
}

// Crop is the one in which this head is upright and centred.
func (h *Head) Crop() Crop {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	level := h.level()
	for _, point := range h.points {
		p := h.place(point) * cmplx.Conj(level)
		left, top, right, bottom = min(left, real(p)), min(top, imag(p)), max(right, real(p)), max(bottom, imag(p))
	}
	return Crop{complex(left+right, top+bottom) / 2 * level, times(level, meshSpan*max(right-left, bottom-top))}
}

// Fills reports whether this is the head in a box, and not its neighbour.
func (h *Head) Fills(box facedetect.Box) bool {
	own, boxed := h.Crop(), CropAround(box)
	size := cmplx.Abs(own.Side / boxed.Side)
	return cmplx.Abs((own.Centre-boxed.Centre)/boxed.Side) < 0.25 && size > 0.5 && size < 2
}

// grid lies upright on the face, with the given number of cells to a span. It narrows as the head
// turns away, so that a feature fills about the same cells.
func (h *Head) grid(centre vector, cellsPerSpan float64, columns, rows int) Grid {
	const narrowest = 0.6
	step := times(h.unit(), 1/cellsPerSpan)
	return Grid{h.place(centre), times(step, max(cmplx.Abs(h.right.flat()), narrowest)), step * 1i, columns, rows}
}
