package audience

import (
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// longestAbsence is how long a face may be hidden or turned away, and longestGap how long analysis may stop,
	// before a face in the same place is a new arrival.
	longestAbsence, longestGap = 5 * time.Second, 30 * time.Second
	// returnReach is how far from where it was lost a face may come back, in face heights.
	returnReach = 1.5
)

// clock is a moment by the wall, and by the time that has been analysed.
type clock struct {
	wall     time.Time
	analysed time.Duration
}

func (c clock) forgets(then clock) bool {
	return c.analysed-then.analysed > longestAbsence || c.wall.Sub(then.wall).Abs() > longestGap
}

// presence is a face that stays in the picture, through any changes of its track number.
type presence struct {
	track int
	box   facedetect.Box
	last  clock
}

// presences follow faces by place alone.
type presences []*presence

// follow returns the presence of each face.
func (p *presences) follow(faces []facedetect.Face, now clock) []*presence {
	hidden := make(map[int]*presence, len(*p))
	*p = slices.DeleteFunc(*p, func(one *presence) bool { return now.forgets(one.last) })
	for _, one := range *p {
		hidden[one.track] = one
	}
	who := make([]*presence, len(faces))
	for i, face := range faces {
		who[i] = hidden[face.Track]
		delete(hidden, face.Track)
	}
	for i, face := range faces {
		if who[i] == nil {
			if who[i] = p.nearest(face.Box, hidden); who[i] == nil {
				who[i] = &presence{}
				*p = append(*p, who[i])
			}
		}
		*who[i] = presence{face.Track, face.Box, now}
	}
	return who
}

// nearest takes the closest one out of hidden, if any is within reach.
func (p presences) nearest(box facedetect.Box, hidden map[int]*presence) (best *presence) {
	reach := returnReach * float64(box[3])
	for _, one := range p {
		distance := math.Hypot(float64(box[0]-one.box[0]+(box[2]-one.box[2])/2), float64(box[1]-one.box[1]+(box[3]-one.box[3])/2))
		if distance < reach && hidden[one.track] == one {
			best, reach = one, distance
		}
	}
	if best != nil {
		delete(hidden, best.track)
	}
	return best
}
