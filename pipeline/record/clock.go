package record

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

const (
	// maxDrift is more than a network holds video up, so beyond it a clock has been set or the machine has slept.
	maxDrift = 10 * time.Second
	// nudge is too small to see, and keeps up with a camera's clock that is out by ten seconds a day.
	nudge = 3 * time.Millisecond
)

// clock maps a camera's timeline to the time of day. A picture and its result must get the same time
// whichever comes first, so a nudge takes effect at a moment further ahead than either can be.
type clock struct {
	set           bool
	before, after time.Duration
	from          time.Duration
}

// note takes the arrival of a key unit, and reports whether the clock has jumped.
func (c *clock) note(dts time.Duration, arrived time.Time) (jumped bool) {
	offset := (sinceEpoch(arrived) - dts).Truncate(fragment.Grain)
	switch drift := offset - c.after; {
	case !c.set || drift.Abs() > maxDrift:
		*c = clock{set: true, before: offset, after: offset, from: dts}
		return true
	case dts > c.from+lateness:
		c.before, c.after, c.from = c.after, c.after+min(max(drift, -nudge), nudge), dts+lateness
	}
	return false
}

func (c *clock) offset(pts time.Duration) time.Duration {
	if pts < c.from {
		return c.before
	}
	return c.after
}
