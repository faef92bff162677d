package facedetect

import "slices"

// tracker follows the faces of one shot. It numbers frames from the start of the GOP.
type tracker struct {
	detector *Detector
	tracks   []*track
	// lastScan is the latest frame scanned.
	lastScan int
	numbered int
}

// track is one face over a run of frames.
type track struct {
	follower
	number int
	score  float32
	// path holds the face's box in each frame from first on.
	path  []Box
	first int
	// lost is set once the path has stopped growing.
	lost bool
}

func (t *track) end() int { return t.first + len(t.path) }

// follow carries every track into the next frame.
func (t *tracker) follow(pic *picture) {
	for _, tr := range t.tracks {
		if tr.lost = tr.lost || !tr.step(pic); !tr.lost {
			tr.path = append(tr.path, tr.box)
		}
	}
}

// scan searches the last of the held frames, and revises all of them by what it finds.
func (t *tracker) scan(held []heldFrame, minHeight float32) error {
	now := &held[len(held)-1]
	found, err := t.detector.scan(&now.picture, minHeight)
	if err != nil {
		return err
	}
	found = found[:min(len(found), maxFaces)]
	partners := pairUp(boxesOf(t.tracks, func(tr *track) Box { return tr.box }), boxesOf(found, func(d detection) Box { return d.box }), matchReach)
	owners := make([]*track, len(found))
	for i, tr := range t.tracks {
		if partners[i] >= 0 {
			owners[partners[i]] = tr
		} else if !tr.lost {
			found, owners = append(found, detection{box: tr.box}), append(owners, tr)
		}
	}
	var closeUps []closeUp
	for _, f := range found {
		if f.score < sureScore {
			closeUps = append(closeUps, closeUp{&now.picture, f.box})
		}
	}
	answers, err := t.detector.inspect(closeUps)
	if err != nil {
		return err
	}
	for i, f := range found {
		if f.score < sureScore {
			found[i], answers = answers[0], answers[1:]
		}
	}

	var kept []*track
	for i, f := range found {
		tr := owners[i]
		switch {
		case slices.ContainsFunc(kept, func(k *track) bool { return sameFace(k.box, f.box) }):
		case tr != nil && f.score >= keepScore:
			t.correct(tr, f, held)
			kept = append(kept, tr)
		case f.score >= startScore:
			tr = &track{score: f.score, path: traceBack(held, f.box), first: now.index}
			tr.first -= len(tr.path) - 1
			tr.place(&now.picture, f.box)
			kept = append(kept, tr)
		}
	}
	for _, tr := range t.tracks {
		if !slices.Contains(kept, tr) {
			tr.path = tr.path[:min(len(tr.path), max((t.lastScan+now.index+1)/2-tr.first, 0))]
			tr.lost = true
			kept = append(kept, tr)
		}
	}
	t.tracks, t.lastScan = kept, now.index
	return nil
}

// correct spreads a track's drift over the frames since the last scan.
func (t *tracker) correct(tr *track, f detection, held []heldFrame) {
	now := &held[len(held)-1]
	for tr.end() <= now.index {
		tr.path = append(tr.path, tr.box)
	}
	for i := range tr.path {
		share := float32(tr.first+i-t.lastScan) / float32(now.index-t.lastScan)
		tr.path[i] = tr.path[i].shifted(tr.box, f.box, max(share, 0))
	}
	tr.score, tr.lost = f.score, false
	tr.place(&now.picture, f.box)
}

// traceBack follows a face from the last held frame toward the first, and gives its path in display order.
func traceBack(held []heldFrame, box Box) []Box {
	var f follower
	f.place(&held[len(held)-1].picture, box)
	path := []Box{box}
	for i := len(held) - 2; i >= 0 && f.step(&held[i].picture); i-- {
		path = append(path, f.box)
	}
	slices.Reverse(path)
	return path
}

// release gives the faces of the oldest held frame, and forgets them.
func (t *tracker) release(frame *heldFrame) []Face {
	faces := []Face{}
	for _, tr := range t.tracks {
		if tr.first != frame.index {
			continue
		}
		tr.first++
		if len(tr.path) == 0 {
			continue
		}
		box := tr.path[0]
		tr.path = tr.path[1:]
		if slices.ContainsFunc(faces, func(f Face) bool { return sameFace(f.Box, box) }) {
			continue
		}
		if tr.number == 0 {
			t.numbered++
			tr.number = t.numbered
		}
		faces = append(faces, Face{tr.number, box.within(frame.bounds()).rounded(), round(tr.score, 100)})
	}
	t.tracks = slices.DeleteFunc(t.tracks, func(tr *track) bool { return tr.lost && len(tr.path) == 0 && tr.first <= t.lastScan+1 })
	slices.SortFunc(faces, func(a, b Face) int { return a.Track - b.Track })
	return faces
}
