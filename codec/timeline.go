package codec

import (
	"slices"
	"time"
)

const (
	// tick is the least step between two decoding times.
	tick = time.Millisecond
	// maxJump is how far a camera's clock may outrun ours in one step and still be believed.
	maxJump = time.Second
	// maxReorder is the furthest that a picture may be shown from where it is decoded.
	maxReorder = 5 * time.Second
)

// Timeline maps the successive connections of one camera onto one timeline. It starts at 0, its DTS
// rises strictly, and its PTS are unique and keep display order. The camera's own spacing is kept
// wherever it is believable, and arrival time bridges the rest. The zero value is ready.
type Timeline struct {
	started, broken bool
	offset          time.Duration // from the camera's clock to the timeline

	cameraDTS time.Duration // of the last unit, as it came
	dts       time.Duration // of the last unit, as it was placed
	arrived   time.Time
	latestPTS time.Duration
	takenPTS  []time.Duration // those that a later unit could still collide with
}

// Break says that the next unit starts a new connection, whose clock has nothing to do with the last.
func (t *Timeline) Break() { t.broken = true }

// Place returns the next unit in decoding order with its times moved onto the timeline.
func (t *Timeline) Place(unit AccessUnit, arrived time.Time) AccessUnit {
	lead := min(max(unit.PTS-unit.DTS, -maxReorder), maxReorder)
	var dts, pts time.Duration
	if t.started {
		dts, pts = t.follow(unit, lead, max(arrived.Sub(t.arrived), tick))
	} else {
		t.offset, pts = -unit.DTS, lead
	}
	t.started, t.broken = true, false
	t.cameraDTS, t.dts, t.arrived = unit.DTS, dts, arrived
	unit.DTS, unit.PTS = dts, t.claim(max(pts, 0))
	return unit
}

// PlaceSound moves sound onto the timeline, beside the pictures of its connection. It reports false
// for sound that has no place there: before their first, or on a clock that has parted from theirs.
func (t *Timeline) PlaceSound(sound Sound) (Sound, bool) {
	ahead := sound.PTS - t.cameraDTS
	sound.PTS = t.dts + ahead
	return sound, t.started && !t.broken && ahead.Abs() <= maxReorder && sound.PTS >= 0
}

// follow places a unit that arrived elapsed after the last one.
func (t *Timeline) follow(unit AccessUnit, lead, elapsed time.Duration) (dts, pts time.Duration) {
	believable := func(step time.Duration) bool { return step > 0 && step-maxJump <= elapsed }
	dts = unit.DTS + t.offset
	pts = dts + lead
	step := unit.DTS - t.cameraDTS
	// Nothing is shown out of order across a key unit, so one that would be belongs to another clock.
	restarted := t.broken || unit.Key && pts <= t.latestPTS

	switch {
	case !restarted && believable(dts-t.dts):
		return max(dts, t.dts+tick), pts
	case !restarted && dts <= t.dts && pts > t.dts:
		// Only the decoding time is wrong. Moving the picture too would upset the display order.
		return t.dts + tick, pts
	case !restarted && believable(step):
		// The last unit was no stray: the camera's clock has moved, and runs on from there.
		dts = t.dts + max(step, tick)
		t.offset = dts - unit.DTS
	default:
		dts = max(t.dts+elapsed, t.latestPTS+tick-min(lead, 0))
		// The offset outlives a stray or repeated time, or each would push the timeline ahead of our
		// clock. But pictures that are reordered must all move together.
		if t.broken || lead != 0 {
			t.offset = dts - unit.DTS
		}
	}
	return dts, dts + lead
}

// claim takes the first free presentation time from pts on.
func (t *Timeline) claim(pts time.Duration) time.Duration {
	for slices.Contains(t.takenPTS, pts) {
		pts += tick
	}
	t.takenPTS = slices.DeleteFunc(t.takenPTS, func(old time.Duration) bool { return old < t.dts-2*maxReorder })
	t.takenPTS = append(t.takenPTS, pts)
	t.latestPTS = max(t.latestPTS, pts)
	return pts
}
