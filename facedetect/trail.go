package facedetect

import "slices"

// A trail is the loose end of a track's path: the frames after the last scan that saw the face, or
// before the first. A follower holds on to a head that has turned away, and loses one that moves
// abruptly, so close-ups walk the trail to find where the face really goes or comes.
type trail struct {
	path []Box
	// The face was last seen at box, in the held frame of index at. direction is 1 or -1.
	box           Box
	at, direction int
	// end is the index of the last frame to check.
	end int
}

// walk checks every stride frames of each trail, until it ends or its face is gone. A face that
// is gone keeps the benefit of the doubt for that share of the last stride.
func (d *Detector) walk(trails []*trail, held []heldFrame, stride int, benefit float32) error {
	for {
		trails = slices.DeleteFunc(trails, func(t *trail) bool { return t.at == t.end })
		if len(trails) == 0 {
			return nil
		}
		closeUps := make([]closeUp, len(trails))
		for i, t := range trails {
			steps := t.steps(stride)
			closeUps[i] = closeUp{&held[t.index(steps)].picture, t.guess(steps)}
		}
		answers, err := d.look(closeUps)
		if err != nil {
			return err
		}
		for i, t := range trails {
			if answers[i].score > 0 {
				t.extend(t.steps(stride), answers[i].box)
			} else {
				t.stop(int(float32(t.steps(stride)) * benefit))
			}
		}
	}
}

func (t *trail) index(steps int) int { return t.at + steps*t.direction }

func (t *trail) left() int { return (t.end - t.at) * t.direction }

// steps is the distance to the next check. It leaves no short remainder.
func (t *trail) steps(stride int) int {
	if t.left() <= stride*3/2 {
		return t.left()
	}
	return stride
}

// guess is where the face should be some steps on: as far as it was followed, and on at its last speed.
func (t *trail) guess(steps int) Box {
	before, box := t.box, t.box
	for step := 1; step <= steps; step++ {
		next := t.path[t.index(step)]
		if next == absent {
			next = box.moved(box[0]-before[0], box[1]-before[1])
		}
		before, box = box, next
	}
	return box
}

// extend bends the path to a face that was seen some steps on.
func (t *trail) extend(steps int, seen Box) {
	guessed := t.guess(steps)
	for step := t.left(); step > 0; step-- {
		if step <= steps || t.path[t.index(step)] != absent {
			t.path[t.index(step)] = t.guess(step).shifted(guessed, seen, min(float32(step)/float32(steps), 1))
		}
	}
	t.box, t.at = seen, t.index(steps)
}

// stop ends the path after some more steps.
func (t *trail) stop(steps int) {
	for step := steps + 1; step <= t.left(); step++ {
		t.path[t.index(step)] = absent
	}
	t.at = t.end
}
