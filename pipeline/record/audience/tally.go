// Package audience turns a camera's results into figures, and figures into an event's report.
// It counts faces seen, never people: somebody who leaves and comes back arrives twice. It does no I/O.
package audience

import (
	"math"
	"time"
)

// SlotLength is the time that one [Sample] covers.
const SlotLength = 10 * time.Second

// Slot numbers the stretches of SlotLength since 1970.
type Slot int64

// SlotAt is the slot that holds a time.
func SlotAt(t time.Time) Slot { return Slot(t.Unix() / int64(SlotLength.Seconds())) }

// SlotFrom is the first slot that starts at or after a time.
func SlotFrom(t time.Time) Slot { return SlotAt(t.Add(SlotLength - 1)) }

// Start is when the slot begins.
func (s Slot) Start() time.Time { return time.Unix(int64(s)*int64(SlotLength.Seconds()), 0) }

// Source is what a series of samples is about.
type Source struct {
	Camera string `json:"camera"`
	// Zone is empty for the whole picture.
	Zone string `json:"zone"`
	// Demo marks the demo camera, which no event counts.
	Demo bool `json:"demo,omitempty"`
}

// Sample is what was seen in one slot. A slot in which nothing was analysed has none.
type Sample struct {
	Slot Slot
	Tally
}

// Series is some of a source's samples, in order.
type Series struct {
	Source
	Samples []Sample
}

// Tally holds sums, from which the figures of any stretch of time follow.
type Tally struct {
	// Analysed is in seconds. The next four are seconds times faces: all those in view, those whose
	// attributes were read, and those of them that faced the camera and that smiled.
	Analysed, Faces, Read, Facing, Smiling float64
	// Stayed is the seconds that visits lasted, with the moments for which a face was hidden.
	Stayed float64
	// Peak is the most faces in view over one second.
	Peak int
	// Arrivals counts the visits that began, and Carried those that were already under way.
	Arrivals, Carried int
}

// Add joins two tallies.
func (t *Tally) Add(other Tally) {
	t.Analysed += other.Analysed
	t.Faces += other.Faces
	t.Read += other.Read
	t.Facing += other.Facing
	t.Smiling += other.Smiling
	t.Stayed += other.Stayed
	t.Arrivals += other.Arrivals
	t.Carried += other.Carried
	t.Peak = max(t.Peak, other.Peak)
}

// Figures describe a stretch of time in which something was analysed.
type Figures struct {
	AnalysedSeconds float64 `json:"analysed_seconds"`
	// Faces is the mean number in view, over the time that was analysed.
	Faces    float64 `json:"faces"`
	Peak     int     `json:"peak"`
	Arrivals int     `json:"arrivals"`
	// DwellSeconds is the mean length of a visit. A report's steps have none, since visits outlast them.
	DwellSeconds *float64 `json:"dwell_seconds,omitempty"`
	// ReadPercent is the share of faces that were large and clear enough to be read. The next two
	// are shares of those, and null if there were none.
	ReadPercent    *float64 `json:"read_percent"`
	FacingPercent  *float64 `json:"facing_percent"`
	SmilingPercent *float64 `json:"smiling_percent"`
}

// figures is nil for a gap.
func (t Tally) figures() *Figures {
	if t.Analysed == 0 {
		return nil
	}
	return &Figures{
		AnalysedSeconds: tenths(t.Analysed), Faces: tenths(t.Faces / t.Analysed), Peak: t.Peak, Arrivals: t.Arrivals,
		ReadPercent: ratio(100*t.Read, t.Faces), FacingPercent: ratio(100*t.Facing, t.Read), SmilingPercent: ratio(100*t.Smiling, t.Read),
	}
}

func (t Tally) summary() *Figures {
	figures := t.figures()
	if figures != nil {
		figures.DwellSeconds = ratio(t.Stayed, float64(t.Arrivals+t.Carried))
	}
	return figures
}

func ratio(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(tenths(part / whole))
}

func tenths(value float64) float64 { return math.Round(10*value) / 10 }
