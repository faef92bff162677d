package facedetect

import "math"

func boxAround(x, y, width, height float32) Box {
	return Box{x - width/2, y - height/2, width, height}
}

func (b Box) centre() (x, y float32) { return b[0] + b[2]/2, b[1] + b[3]/2 }

func (b Box) area() float32 { return b[2] * b[3] }

func (b Box) moved(dx, dy float32) Box { return Box{b[0] + dx, b[1] + dy, b[2], b[3]} }

// scaled grows the box about its centre.
func (b Box) scaled(factor float32) Box {
	x, y := b.centre()
	return boxAround(x, y, b[2]*factor, b[3]*factor)
}

// square is a square about the same centre, whose side is span times the box's mean side.
func (b Box) square(span float32) Box {
	x, y := b.centre()
	side := sqrt(b.area()) * span
	return boxAround(x, y, side, side)
}

// within is the part of the box inside bounds. It has no area if there is none.
func (b Box) within(bounds Box) Box {
	x, y := max(b[0], bounds[0]), max(b[1], bounds[1])
	right, bottom := min(b[0]+b[2], bounds[0]+bounds[2]), min(b[1]+b[3], bounds[1]+bounds[3])
	return Box{x, y, max(right-x, 0), max(bottom-y, 0)}
}

// inPicture reports whether enough of the box lies within a picture's bounds to be seen as a face.
func (b Box) inPicture(bounds Box) bool { return b.within(bounds).area() > b.area()/3 }

// isInside reports whether the box lies within bounds, but for rounding.
func (b Box) isInside(bounds Box) bool { return b.within(bounds).area() >= 0.99*b.area() }

// sameFace reports whether two boxes overlap too much to be two faces.
func (b Box) sameFace(other Box) bool {
	return b.IoU(other) > 0.3 || b.within(other).area() > 0.7*min(b.area(), other.area())
}

// shifted adds a share of the difference between two other boxes.
func (b Box) shifted(from, to Box, share float32) Box {
	for i := range b {
		b[i] += (to[i] - from[i]) * share
	}
	return b
}

// distance is how unlike two boxes are in place and size, in face heights. Unlike IoU it still
// ranks boxes that do not overlap.
func (b Box) distance(other Box) float32 {
	x, y := b.centre()
	otherX, otherY := other.centre()
	dx, dy, dh := x-otherX, y-otherY, b[3]-other[3]
	return sqrt(dx*dx+dy*dy+dh*dh) / ((b[3] + other[3]) / 2)
}

func (b Box) rounded() Box {
	for i := range b {
		b[i] = round(b[i], 10)
	}
	return b
}

func round(x float32, stepsPerUnit float64) float32 {
	return float32(math.Round(float64(x)*stepsPerUnit) / stepsPerUnit)
}

func exp(x float32) float32     { return float32(math.Exp(float64(x))) }
func sigmoid(x float32) float32 { return 1 / (1 + exp(-x)) }
func logit(p float32) float32   { return float32(math.Log(float64(p / (1 - p)))) }
func sqrt(x float32) float32    { return float32(math.Sqrt(float64(x))) }
