package audience

import (
	"cmp"
	"slices"
	"time"
)

// Moment is a slot in which one camera saw the most of something.
type Moment struct {
	// Kind is "faces", "facing" or "smiling".
	Kind   string    `json:"kind"`
	Camera string    `json:"camera"`
	At     time.Time `json:"at"`
	// Faces is the mean number of that kind, and Of the number that they were among: those that were read.
	Faces float64 `json:"faces"`
	Of    float64 `json:"of"`
	// Video says that a recording of it is kept.
	Video bool `json:"video"`
}

// Moments go by numbers and not by shares, or one smiling face in an empty room would top them all.
var momentKinds = [...]struct {
	name  string
	count func(Tally) (part, whole float64)
}{
	{"faces", func(t Tally) (_, _ float64) { return t.Faces, t.Faces }},
	{"facing", func(t Tally) (_, _ float64) { return t.Facing, t.Read }},
	{"smiling", func(t Tally) (_, _ float64) { return t.Smiling, t.Read }},
}

const (
	momentsOfAKind = 3
	// A moment needs this many seconds of analysis, and this many faces.
	momentSeconds, momentFaces = 3, 0.5
	// Two moments of a kind are at least this share of the event apart.
	momentSpacing = 12
)

// nominate keeps each step's best of each kind.
func (r *Reporter) nominate(step int, camera string, sample Sample) {
	if sample.Analysed < momentSeconds {
		return
	}
	for i, kind := range momentKinds {
		part, whole := kind.count(sample.Tally)
		if faces := part / sample.Analysed; faces >= momentFaces && faces > r.moments[i][step].Faces {
			r.moments[i][step] = Moment{Kind: kind.name, Camera: camera, At: sample.Slot.Start(), Faces: faces, Of: whole / sample.Analysed}
		}
	}
}

// topMoments lists each kind in turn, best first.
func (r *Reporter) topMoments() (top []Moment) {
	apart := max(r.event.End.Sub(r.event.Start)/momentSpacing, time.Minute)
	for _, nominees := range r.moments {
		var chosen []Moment
		for _, moment := range slices.SortedStableFunc(slices.Values(nominees), func(a, b Moment) int { return cmp.Compare(b.Faces, a.Faces) }) {
			isNear := func(other Moment) bool { return other.At.Sub(moment.At).Abs() < apart }
			if moment.Faces > 0 && len(chosen) < momentsOfAKind && !slices.ContainsFunc(chosen, isNear) {
				moment.At, moment.Faces, moment.Of = moment.At.In(r.event.Start.Location()), tenths(moment.Faces), tenths(moment.Of)
				chosen = append(chosen, moment)
			}
		}
		top = append(top, chosen...)
	}
	return top
}
