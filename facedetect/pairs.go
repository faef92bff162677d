package facedetect

import (
	"cmp"
	"slices"
)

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

func boxesOf[T any](items []T, box func(T) Box) []Box {
	boxes := make([]Box, len(items))
	for i, item := range items {
		boxes[i] = box(item)
	}
	return boxes
}
