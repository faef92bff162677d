package audience

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// ReportVersion is raised when a field of a [Report] goes or changes its meaning.
const ReportVersion = 1

const maxSteps = 300

var stepLengths = []time.Duration{
	SlotLength, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute,
	15 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour,
}

// Report is the figures of a span.
type Report struct {
	Version int `json:"version"`
	// Event has only its span and time zone in a report that is not an event's.
	Event       Event `json:"event"`
	StepSeconds int   `json:"step_seconds"`
	// Total adds up the cameras that were analysed at each moment.
	Total Line `json:"total"`
	// Partial marks the steps of Total that lack one of the cameras.
	Partial []bool `json:"partial"`
	// Lines has each camera's whole picture, and then its zones.
	Lines   []Line   `json:"lines"`
	Moments []Moment `json:"moments"`
}

// Line is one source's figures. They are null for time in which nothing was analysed.
type Line struct {
	Source
	Summary *Figures `json:"summary"`
	// Steps follow one another from the event's start.
	Steps []*Figures `json:"steps"`
}

// Reporter makes a [Report].
type Reporter struct {
	event       Event
	first       Slot
	slotsInStep int
	lines       map[Source]*sums
	// crowd has the cameras' sum for each slot.
	crowd   []crowdSlot
	moments [len(momentKinds)][]Moment
}

// sums are one line's tallies.
type sums struct {
	whole Tally
	steps []Tally
}

// crowdSlot has rates in place of sums, since each camera may have been analysed for a different part of the slot.
type crowdSlot struct {
	Tally
	longest float64
}

// NewReporter starts on an event's report.
func NewReporter(event Event) *Reporter {
	length := event.End.Sub(event.Start)
	step := stepLengths[slices.IndexFunc(stepLengths, func(step time.Duration) bool { return length <= maxSteps*step })]
	r := &Reporter{
		event: event, first: SlotAt(event.Start), slotsInStep: int(step / SlotLength),
		lines: map[Source]*sums{}, crowd: make([]crowdSlot, length/SlotLength),
	}
	for kind := range r.moments {
		r.moments[kind] = make([]Moment, r.steps())
	}
	return r
}

func (r *Reporter) steps() int { return (len(r.crowd) + r.slotsInStep - 1) / r.slotsInStep }

// Add takes a source's next samples, one for a slot, and ignores those outside the event.
func (r *Reporter) Add(series Series) {
	line := r.lines[series.Source]
	for _, sample := range series.Samples {
		slot := int(sample.Slot - r.first)
		if slot < 0 || slot >= len(r.crowd) || sample.Analysed == 0 {
			continue
		}
		if line == nil {
			line = &sums{steps: make([]Tally, r.steps())}
			r.lines[series.Source] = line
		} else {
			sample.Carried = 0 // They have been counted where they arrived, or in the first slot.
		}
		sample.Peak = max(sample.Peak, int(math.Round(sample.Faces/sample.Analysed)))
		step := slot / r.slotsInStep
		line.add(step, sample.Tally)
		if series.Zone == "" && !series.Demo {
			r.crowd[slot].add(sample.Tally)
			r.nominate(step, series.Camera, sample)
		}
	}
}

func (s *sums) add(step int, t Tally) {
	s.whole.Add(t)
	s.steps[step].Add(t)
}

func (s *sums) line(source Source) Line {
	line := Line{Source: source, Summary: s.whole.summary(), Steps: make([]*Figures, len(s.steps))}
	for i, step := range s.steps {
		line.Steps[i] = step.figures()
	}
	return line
}

func (c *crowdSlot) add(t Tally) {
	peak := c.Peak + t.Peak
	c.longest = max(c.longest, t.Analysed)
	c.Add(t.over(1))
	c.Analysed, c.Peak = 1, peak
}

// over stretches a tally's face-seconds as if it had been analysed for so many seconds.
func (t Tally) over(seconds float64) Tally {
	scale := seconds / t.Analysed
	t.Analysed, t.Faces, t.Read, t.Facing, t.Smiling = seconds, t.Faces*scale, t.Read*scale, t.Facing*scale, t.Smiling*scale
	return t
}

// Report returns what has been added so far.
func (r *Reporter) Report() Report {
	total := sums{steps: make([]Tally, r.steps())}
	for slot, crowd := range r.crowd {
		if crowd.longest > 0 {
			total.add(slot/r.slotsInStep, crowd.over(crowd.longest))
		}
	}
	report := Report{
		Version: ReportVersion, Event: r.event, StepSeconds: r.slotsInStep * int(SlotLength.Seconds()),
		Total: total.line(Source{}), Partial: make([]bool, r.steps()), Moments: r.topMoments(),
	}
	byName := func(a, b Source) int { return cmp.Or(cmp.Compare(a.Camera, b.Camera), cmp.Compare(a.Zone, b.Zone)) }
	for _, source := range slices.SortedFunc(maps.Keys(r.lines), byName) {
		report.Lines = append(report.Lines, r.lines[source].line(source))
		for i, step := range r.lines[source].steps {
			if source.Zone == "" && !source.Demo && step.Analysed == 0 && total.steps[i].Analysed > 0 {
				report.Partial[i] = true
			}
		}
	}
	return report
}
