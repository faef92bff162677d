package facedetect

import (
	"cmp"
	"slices"
)

const (
	// hintScore is the lowest score that is worth a second look, and sureScore the lowest that needs none.
	hintScore, sureScore = 0.34, 0.9
	// unseenScore stands in for the score of a face that drew less than a hint.
	unseenScore = 0.2
	// scanBoxWeight is how much a scan's box counts beside a close-up's.
	scanBoxWeight = 0.4
	// MaxFaces bounds the work and the result of one frame.
	MaxFaces = 500
)

// detection is a face as the network reports it.
type detection struct {
	box   Box
	score float32
}

// suppress keeps the best detection of each face, best first, up to MaxFaces. It reuses the slice.
func suppress(found []detection) []detection {
	slices.SortStableFunc(found, func(a, b detection) int { return cmp.Compare(b.score, a.score) })
	kept := found[:0]
	for _, d := range found {
		if len(kept) < MaxFaces && !slices.ContainsFunc(kept, func(k detection) bool { return k.box.sameFace(d.box) }) {
			kept = append(kept, d)
		}
	}
	return kept
}

// withSecondLook merges what a close-up saw into what the scan saw. The two seldom make the same
// mistake, so their mean score is better than either. The close-up has the sharper box.
func (d detection) withSecondLook(second detection) detection {
	if second.score > 0 {
		d.box = d.box.shifted(d.box, second.box, second.score/(second.score+d.score*scanBoxWeight))
	}
	d.score = (max(d.score, unseenScore) + max(second.score, unseenScore)) / 2
	return d
}
