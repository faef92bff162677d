package facedetect

import "slices"

const (
	// matchReach is how far a face may be from where its track was followed to, in face heights.
	matchReach = 0.6
	// trackMemory is for how many frames a lost face may still get its track back.
	trackMemory = 30
)

// tracker keeps the tracks of a GOP in step with the frames that its Sequence holds.
type tracker struct {
	effort effort
	tracks []*track
	// sinceScan counts the frames since the shot's last scan, and scanned says that there was one.
	sinceScan int
	scanned   bool
	numbered  int
	// upsets counts the faces that came or went at the last scan, and those lost since.
	upsets int
}

// cut forgets every face. Their numbers are not used again.
func (t *tracker) cut() { *t = tracker{effort: t.effort, numbered: t.numbered} }

// follow carries every track into the next frame.
func (t *tracker) follow(pic *picture) {
	t.sinceScan++
	for _, tr := range t.tracks {
		tr.follow(pic)
		if surroundings := tr.box.scaled(1.5); tr.unseen == 1 && surroundings.isInside(pic.bounds()) {
			t.upsets++ // At an edge the face has simply left.
		}
	}
}

// claim gives each face that a scan found its track, or nil if it has none. A face that is being
// followed but was not found is added with a score of zero, so that it gets a close-up too.
func (t *tracker) claim(found []detection) ([]detection, []*track) {
	owners := make([]*track, len(found))
	partners := pairUp(boxesOf(t.tracks, func(tr *track) Box { return tr.box }),
		boxesOf(found, func(d detection) Box { return d.box }), matchReach)
	for i, tr := range t.tracks {
		if partners[i] >= 0 {
			owners[partners[i]] = tr
		} else if tr.unseen == 0 {
			found, owners = append(found, detection{box: tr.box}), append(owners, tr)
		}
	}
	return found, owners
}

// revise brings the tracks into line with the faces claimed in the last of the held frames, and
// returns the trails of those that came or went. Faces lower than cutoff are ignored.
func (t *tracker) revise(held []heldFrame, found []detection, owners []*track, cutoff float32) (trails []*trail) {
	var confirmed []*track
	t.upsets = 0
	for i, face := range found {
		tr := owners[i]
		duplicate := slices.ContainsFunc(confirmed, func(other *track) bool { return other.box.sameFace(face.box) })
		if face.score < t.neededScore(tr) || face.box[3] < cutoff || duplicate || len(confirmed) == MaxFaces {
			continue
		}
		if tr == nil {
			tr = newTrack(len(held))
		}
		isNew := tr.missed
		tr.confirm(face, held, t.sinceScan)
		confirmed = append(confirmed, tr)
		if isNew && t.scanned {
			t.upsets++
		}
		if isNew && (t.scanned || !tr.firm()) {
			trails = append(trails, tr.opening())
		}
	}

	missed := slices.DeleteFunc(t.tracks, func(tr *track) bool { return slices.Contains(confirmed, tr) })
	for _, tr := range missed {
		if tr.recent() {
			trails = append(trails, tr.closing(len(held)-2))
		}
		if tr.unseen == 0 {
			t.upsets++
		}
		tr.miss()
	}
	t.tracks, t.sinceScan, t.scanned = append(confirmed, missed...), 0, true
	return trails
}

// neededScore is higher for a face to start being followed than to go on.
func (t *tracker) neededScore(owner *track) float32 {
	if owner == nil || owner.missed {
		return t.effort.startScore
	}
	return t.effort.keepScore
}

// looseEnds are the trails of a shot that ends without another scan.
func (t *tracker) looseEnds() (trails []*trail) {
	for _, tr := range t.tracks {
		if tr.recent() && !tr.firm() {
			trails = append(trails, tr.closing(len(tr.path)-1))
		}
	}
	return trails
}

// release gives the faces of the oldest frame held, by number, and drops that frame from every path.
func (t *tracker) release(bounds Box) []Face {
	faces := []Face{}
	for _, tr := range t.tracks {
		whole := tr.path[0]
		box := whole.within(bounds).rounded()
		tr.path = tr.path[1:]
		if box.area() <= whole.area()*t.effort.shownShare || slices.ContainsFunc(faces, func(f Face) bool { return f.Box.sameFace(box) }) {
			continue
		}
		if tr.number == 0 {
			t.numbered++
			tr.number = t.numbered
		}
		faces = append(faces, Face{Track: tr.number, Box: box, Score: round(tr.score, 100)})
	}
	t.tracks = slices.DeleteFunc(t.tracks, func(tr *track) bool { return tr.unseen > trackMemory })
	slices.SortFunc(faces, func(a, b Face) int { return a.Track - b.Track })
	return faces
}
