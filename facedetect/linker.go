package facedetect

import "slices"

const (
	// linkMemory is for how many frames a face that is out of sight may still get its number back.
	linkMemory = 10
	// linkReach is how far a face may be from where it was expected, in face heights.
	linkReach = 1.0
)

// Linker turns the track numbers of a camera's GOPs into public ones, which start at 1 and are
// never reused. The zero value is ready to use.
type Linker struct {
	recent   []*sighting
	numbered int
}

// sighting is where a face was last seen.
type sighting struct {
	public int
	// local is the face's number in the current GOP, or zero if it has not been seen in it.
	local int
	box   Box
	// dx and dy are its speed in pixels a frame, and age the frames since.
	dx, dy float32
	age    int
}

// Link takes the faces of each frame in turn and returns a copy with public numbers. fresh says
// that the frame is the first from another GOP or attempt, whose numbers mean nothing yet: its
// faces then take the numbers of those that were heading for the same place.
func (l *Linker) Link(faces []Face, fresh bool) []Face {
	current := map[int]*sighting{}
	var unclaimed []*sighting
	for _, s := range l.recent {
		s.age++
		if fresh {
			s.local = 0
		}
		if s.local != 0 {
			current[s.local] = s
		} else {
			unclaimed = append(unclaimed, s)
		}
	}

	newcomers := slices.DeleteFunc(slices.Clone(faces), func(f Face) bool { return current[f.Track] != nil })
	partners := pairUp(boxesOf(newcomers, func(f Face) Box { return f.Box }), boxesOf(unclaimed, (*sighting).expected), linkReach)
	for i, face := range newcomers {
		if partners[i] >= 0 {
			current[face.Track] = unclaimed[partners[i]]
			continue
		}
		l.numbered++
		current[face.Track] = &sighting{public: l.numbered}
		l.recent = append(l.recent, current[face.Track])
	}

	linked := slices.Clone(faces)
	for i, face := range faces {
		current[face.Track].see(face)
		linked[i].Track = current[face.Track].public
	}
	l.recent = slices.DeleteFunc(l.recent, func(s *sighting) bool { return s.age >= linkMemory })
	return linked
}

func (s *sighting) expected() Box {
	return s.box.moved(s.dx*float32(s.age), s.dy*float32(s.age))
}

func (s *sighting) see(face Face) {
	if s.age > 0 {
		x, y := face.Box.centre()
		oldX, oldY := s.box.centre()
		s.dx, s.dy = (x-oldX)/float32(s.age), (y-oldY)/float32(s.age)
	}
	s.local, s.box, s.age = face.Track, face.Box, 0
}
