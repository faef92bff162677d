package audience

import (
	"errors"
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	// shortestVisit keeps a face that the detector saw for an instant from arriving.
	shortestVisit = 500 * time.Millisecond
	// A face faces the camera within these angles, in degrees.
	facingYaw, facingPitch = 25, 20
)

// Zone is a part of a camera's picture that is counted by itself. A face is where its middle is.
type Zone struct {
	Name string `json:"name"`
	// Area is x, y, width and height as shares of the upright picture.
	Area []float32 `json:"area"`
	// Limit is the most faces that raise no alert. Zero sets none.
	Limit int `json:"limit,omitempty"`
}

// Validate checks all but the name.
func (z Zone) Validate() error {
	const rounding = 1e-4
	switch a := z.Area; {
	case len(a) != 4 || !(a[0] >= 0 && a[1] >= 0 && a[2] > 0 && a[3] > 0 && a[0]+a[2] <= 1+rounding && a[1]+a[3] <= 1+rounding):
		return errors.New("an area is four numbers, x, y, width and height, as shares from 0 to 1, and lies within the picture")
	case z.Limit < 0:
		return errors.New("a limit is a number of faces, or 0 for none")
	}
	return nil
}

// holds gives a face on the line between two zones to one of them, and one that is partly out of the picture to its edge.
func (z Zone) holds(box facedetect.Box, width, height int) bool {
	const inside = 0.999
	x, y := min(max((box[0]+box[2]/2)/float32(width), 0), inside), min(max((box[1]+box[3]/2)/float32(height), 0), inside)
	return x >= z.Area[0] && x < z.Area[0]+z.Area[2] && y >= z.Area[1] && y < z.Area[1]+z.Area[3]
}

// meter counts one zone.
type meter struct {
	Zone
	samples []Sample
	visits  map[*presence]*visit
	// second is the analysed second under way, and inView the mean of the last one.
	second  Tally
	inView  int
	sampled bool
}

// visit is one face's time in one zone.
type visit struct {
	last clock
	// unconfirmed is how long the face has been seen, until that makes it an arrival.
	unconfirmed time.Duration
	arrived     bool
	// slot is the last that it was counted in.
	slot Slot
}

func (m *meter) add(frame facedetect.Result, who []*presence, now clock, length time.Duration) {
	if slot := SlotAt(now.wall); len(m.samples) == 0 || m.samples[len(m.samples)-1].Slot != slot {
		m.samples = append(m.samples, Sample{Slot: slot})
	}
	for face, v := range m.visits {
		if now.forgets(v.last) {
			delete(m.visits, face)
		}
	}
	sample, seconds := &m.samples[len(m.samples)-1], length.Seconds()
	sample.Analysed += seconds
	m.second.Analysed += seconds
	for i, face := range frame.Faces {
		if !m.holds(face.Box, frame.Width, frame.Height) {
			continue
		}
		m.second.Faces += seconds
		sample.addFace(face, seconds)
		if m.visits[who[i]] == nil {
			m.visits[who[i]] = &visit{}
		}
		m.visits[who[i]].extend(sample, now, length)
	}
	if m.second.Analysed >= 1 {
		m.inView, m.sampled = int(math.Round(m.second.Faces/m.second.Analysed)), true
		sample.Peak, m.second = max(sample.Peak, m.inView), Tally{}
	}
}

func (t *Tally) addFace(face facedetect.Face, seconds float64) {
	t.Faces += seconds
	if face.Attributes == nil || !face.Clear() {
		return
	}
	t.Read += seconds
	if max(face.Yaw, -face.Yaw) <= facingYaw && max(face.Pitch, -face.Pitch) <= facingPitch {
		t.Facing += seconds
	}
	if face.Smile >= 0.5 {
		t.Smiling += seconds
	}
}

func (v *visit) extend(sample *Sample, now clock, length time.Duration) {
	if v.arrived {
		sample.Stayed += max(now.wall.Sub(v.last.wall), 0).Seconds()
		if v.slot != sample.Slot {
			sample.Carried++
		}
	} else if v.unconfirmed += length; v.unconfirmed >= shortestVisit {
		sample.Stayed += v.unconfirmed.Seconds()
		sample.Arrivals++
		v.arrived = true
	}
	v.last, v.slot = now, sample.Slot
}
