package facedetect

import (
	"cmp"
	"slices"
)

// firmScore is the score from which a face is taken on trust near a shot's ends.
const firmScore = 0.7

// track is one face over time.
type track struct {
	follower
	// number is zero until the face is first reported.
	number int
	score  float32
	// path has a box for each frame held, oldest first. It is absent where the face was not seen.
	path []Box
	// unseen counts the frames since the face was lost. It is zero while the face is followed.
	unseen int
	// missed says that the last scan did not find the face.
	missed bool
}

var absent Box

// newTrack is the track of a face that has not been seen in any of the frames held.
func newTrack(held int) *track { return &track{path: make([]Box, held), unseen: held, missed: true} }

// follow extends the path into the next frame.
func (t *track) follow(pic *picture) {
	if t.unseen == 0 && t.step(pic) {
		t.path = append(t.path, t.box)
		return
	}
	t.path = append(t.path, absent)
	t.unseen++
}

// confirm ties the track to a face that a scan found in the last of the held frames, gap frames
// after the scan before. The frames in between are mended with that hindsight.
func (t *track) confirm(face detection, held []heldFrame, gap int) {
	t.shaky = false
	if t.unseen == 0 {
		t.spreadDrift(face.box, gap)
	} else if first := t.traceBack(face.box, held); !t.missed {
		t.bridge(first)
	}
	t.score, t.unseen, t.missed = face.score, 0, false
	t.place(&held[len(held)-1].picture, face.box)
}

// miss notes that the scan of the last held frame lacks the face.
func (t *track) miss() {
	t.path[len(t.path)-1] = absent
	t.unseen, t.missed = max(t.unseen, 1), true
}

// spreadDrift assumes that the follower strayed, and the face changed size, at a steady rate.
func (t *track) spreadDrift(truth Box, gap int) {
	for i, box := range t.path {
		framesAgo := len(t.path) - 1 - i
		t.path[i] = box.shifted(t.box, truth, 1-float32(framesAgo)/float32(gap))
	}
}

// traceBack follows a face backwards from the last frame, through the frames where the path lacks it.
// It returns the index of the earliest that it reached.
func (t *track) traceBack(box Box, held []heldFrame) (first int) {
	last := len(held) - 1
	t.path[last], t.dx, t.dy = box, 0, 0
	var back follower
	back.place(&held[last].picture, box)
	for first = last; first > 0 && t.path[first-1] == absent && back.step(&held[first-1].picture); first-- {
		t.path[first-1] = back.box
		if first == last {
			t.dx, t.dy = -back.dx, -back.dy
		}
	}
	t.shaky = back.shaky
	return first
}

// bridge draws a straight path from where the face was lost to the frame of index found.
func (t *track) bridge(found int) {
	lost := len(t.path) - 1 - t.unseen
	for i := max(lost+1, 0); i < found; i++ {
		t.path[i] = t.box.shifted(t.box, t.path[found], float32(i-lost)/float32(found-lost))
	}
}

// recent reports whether the face was found by the last scan, and followed up to the frames held.
func (t *track) recent() bool { return !t.missed && t.unseen <= len(t.path) }

// firm reports whether the face is so clear, and was followed so well, that it needs no checks.
func (t *track) firm() bool {
	return t.score >= firmScore && !t.shaky && !slices.Contains(t.path, absent)
}

// opening is the trail before a face that the scan of the last held frame was the first to find.
func (t *track) opening() *trail {
	last := len(t.path) - 1
	return &trail{path: t.path, box: t.path[last], at: last, direction: -1}
}

// closing is the trail from the last scan that found the face to the held frame of index end.
func (t *track) closing(end int) *trail {
	return &trail{path: t.path, box: cmp.Or(t.path[0], t.box), at: -1, direction: 1, end: end}
}
