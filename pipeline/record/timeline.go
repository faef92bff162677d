package record

import (
	"slices"
	"time"
)

// seam is the most that may lie between two files of one stretch, whose ends are known only roughly.
const seam = 250 * time.Millisecond

// Timeline says what was recorded in a range.
type Timeline struct {
	// Stretches are in order. What lies between them is a gap.
	Stretches []Stretch
	// Faces cuts the range into equal steps, and has the most faces in one picture of each, or [NotAnalysed].
	Faces []int
}

// Stretch is video without a gap.
type Stretch struct {
	From, To time.Time
	// Away says that its disk is out of reach.
	Away bool
}

// Timeline describes a range, which needs both of its ends, in so many steps.
func (r *Recorder) Timeline(what Range, steps int) (Timeline, error) {
	s := what.span()
	files, err := r.index.within(what.Camera, s)
	timeline := Timeline{Faces: slices.Repeat([]int{NotAnalysed}, steps)}
	step := func(at time.Duration) int { return int(float64(at-s.from) / float64(s.to-s.from) * float64(steps)) }
	for _, f := range files {
		timeline.add(Stretch{epoch.Add(max(f.Start, s.from)), epoch.Add(min(f.End, s.to)), r.storeOf(f.Disk) == nil})
		for second, faces := range f.Faces {
			at := f.Start + time.Duration(second)*time.Second
			from, to := max(at, s.from), min(at+time.Second, f.End, s.to)
			for i := step(from); from < to && i <= min(step(to-1), steps-1); i++ {
				timeline.Faces[i] = max(timeline.Faces[i], faces)
			}
		}
	}
	return timeline, err
}

func (t *Timeline) add(next Stretch) {
	if len(t.Stretches) > 0 {
		last := &t.Stretches[len(t.Stretches)-1]
		if last.Away == next.Away && next.From.Sub(last.To) <= seam {
			if last.To = next.To; next.From.Before(last.From) {
				last.From = next.From
			}
			return
		}
	}
	t.Stretches = append(t.Stretches, next)
}
