package facedetect

import (
	"cmp"
	"math"
	"slices"
)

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

// within is the part of the box inside bounds. It has no area if there is none.
func (b Box) within(bounds Box) Box {
	x, y := max(b[0], bounds[0]), max(b[1], bounds[1])
	right, bottom := min(b[0]+b[2], bounds[0]+bounds[2]), min(b[1]+b[3], bounds[1]+bounds[3])
	return Box{x, y, max(right-x, 0), max(bottom-y, 0)}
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

// pairUp matches boxes of one list with those of another, nearest first and no further apart than
// limit. For each of the first list it gives an index into the second, or -1.
func pairUp(these, those []Box, limit float32) []int {
	type pair struct {
		this, that int
		distance   float32
	}
	var pairs []pair
	for i, this := range these {
		for j, that := range those {
			if d := this.distance(that); d <= limit {
				pairs = append(pairs, pair{i, j, d})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })

	partners, taken := slices.Repeat([]int{-1}, len(these)), make([]bool, len(those))
	for _, p := range pairs {
		if partners[p.this] < 0 && !taken[p.that] {
			partners[p.this], taken[p.that] = p.that, true
		}
	}
	return partners
}

// sameFace reports whether two boxes overlap too much to be two faces.
func sameFace(a, b Box) bool {
	return a.IoU(b) > 0.3 || a.within(b).area() > 0.7*min(a.area(), b.area())
}

// suppress keeps the best detection of each face, best first. It reuses the slice.
func suppress(found []detection) []detection {
	slices.SortStableFunc(found, func(a, b detection) int { return cmp.Compare(b.score, a.score) })
	kept := found[:0]
	for _, d := range found {
		if !slices.ContainsFunc(kept, func(k detection) bool { return sameFace(k.box, d.box) }) {
			kept = append(kept, d)
		}
	}
	return kept
}

func boxesOf[T any](items []T, box func(T) Box) []Box {
	boxes := make([]Box, len(items))
	for i, item := range items {
		boxes[i] = box(item)
	}
	return boxes
}
