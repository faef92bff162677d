package facedetect

import "slices"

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
}

var absent Box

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
	if t.unseen == 0 {
		t.spreadDrift(face.box, gap)
	} else {
		t.traceBack(face.box, held)
	}
	t.score, t.unseen = face.score, 0
	t.place(&held[len(held)-1].picture, face.box)
}

// spreadDrift assumes that the follower strayed, and the face changed size, at a steady rate.
func (t *track) spreadDrift(truth Box, gap int) {
	for i, box := range t.path {
		framesAgo := len(t.path) - 1 - i
		t.path[i] = box.shifted(t.box, truth, 1-float32(framesAgo)/float32(gap))
	}
}

// traceBack follows a face backwards from the last frame, through the frames where the path lacks it.
func (t *track) traceBack(box Box, held []heldFrame) {
	last := len(held) - 1
	t.path[last], t.dx, t.dy = box, 0, 0
	var back follower
	back.place(&held[last].picture, box)
	for i := last - 1; i >= 0 && t.path[i] == absent && back.step(&held[i].picture); i-- {
		t.path[i] = back.box
		if i == last-1 {
			t.dx, t.dy = -back.dx, -back.dy
		}
	}
}

// doubt cuts short a path that was followed all the way to a scan that did not see the face: from
// its end if that is the last scan, and from its start if it is the one before. A follower holds on
// to a head that has turned away, so the face went, or came, somewhere in between.
func (t *track) doubt(fromEnd bool, gap int, share float32) {
	frames := int(float32(gap) * share)
	if fromEnd {
		clear(t.path[max(len(t.path)-1-frames, 0):])
	} else if !slices.Contains(t.path, absent) {
		clear(t.path[:max(len(t.path)-gap+frames, 0)])
	}
}
