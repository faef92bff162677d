package audience

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // An appliance may have no zone files.
)

// LongestSpan is the most that an event or a report covers.
const LongestSpan = 31 * 24 * time.Hour

// Span runs from the start of one slot up to that of another.
type Span struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// NewSpan widens a stretch of time to whole slots, and gives it in the start's time zone.
func NewSpan(start, end time.Time) (Span, error) {
	switch {
	case start.Unix() < 0 || end.UTC().Year() > 9000:
		return Span{}, errors.New("that year is out of range")
	case !end.After(start):
		return Span{}, errors.New("the end must be later than the start")
	case end.Sub(start) > LongestSpan:
		return Span{}, fmt.Errorf("the end may be at most %d days after the start", LongestSpan/(24*time.Hour))
	}
	return Span{SlotAt(start).Start(), SlotFrom(end).Start()}.In(start.Location()), nil
}

// In gives the same span in another time zone.
func (s Span) In(zone *time.Location) Span { return Span{s.Start.In(zone), s.End.In(zone)} }

// Overlaps reports whether two spans share any time.
func (s Span) Overlaps(other Span) bool {
	return s.Start.Before(other.End) && other.Start.Before(s.End)
}

// Without returns the parts of the span that none of the events covers.
func (s Span) Without(events []Event) (parts []Span) {
	for _, event := range slices.SortedFunc(slices.Values(events), func(a, b Event) int { return a.Start.Compare(b.Start) }) {
		if !s.Overlaps(event.Span) {
			continue
		}
		if event.Start.After(s.Start) {
			parts = append(parts, Span{s.Start, event.Start})
		}
		if s.Start = event.End; !s.End.After(s.Start) {
			return parts
		}
	}
	return append(parts, s)
}

// Event is a named span. Its times are in its zone.
type Event struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Span
	// TimeZone is a name such as Europe/Lisbon.
	TimeZone string `json:"time_zone"`
}

// Plan is an event as it is typed. What it leaves empty stays as it is.
type Plan struct {
	Name string `json:"name,omitempty"`
	// Start and End are like 2030-05-17T09:00, in the event's time zone unless they have an offset.
	Start    string `json:"start,omitempty"`
	End      string `json:"end,omitempty"`
	TimeZone string `json:"time_zone,omitempty"`
}

// Revised returns the event as the plan would have it. It does not check the name.
func (e Event) Revised(plan Plan) (Event, error) {
	e.Name, e.TimeZone = cmp.Or(plan.Name, e.Name), cmp.Or(plan.TimeZone, e.TimeZone)
	zone, err := time.LoadLocation(e.TimeZone)
	if err != nil || e.TimeZone == "" || e.TimeZone == "Local" {
		return e, fmt.Errorf("an event needs a time zone such as Europe/Lisbon or UTC, and %q is not one", e.TimeZone)
	}
	start, err := parseTime("start", plan.Start, e.Start, zone)
	if err != nil {
		return e, err
	}
	end, err := parseTime("end", plan.End, e.End, zone)
	if err != nil {
		return e, err
	}
	e.Span, err = NewSpan(start.In(zone), end)
	return e, err
}

func parseTime(what, text string, before time.Time, zone *time.Location) (time.Time, error) {
	if text == "" && !before.IsZero() {
		return before, nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateTime} {
		typed, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		t, _ := time.ParseInLocation(layout, text, zone) // It has parsed once.
		if t.Format(time.DateTime) != typed.Format(time.DateTime) {
			return t, fmt.Errorf("the clocks in %s skip %s; choose another %s", zone, text, what)
		}
		return t, nil
	}
	return before, fmt.Errorf("an event's %s is a time like 2030-05-17T09:00, not %q", what, text)
}
