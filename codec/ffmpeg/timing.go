package ffmpeg

import (
	"cmp"
	"slices"
	"time"
)

const (
	// maxReorder is the most pictures that H.264 and H.265 may decode before one and show after it.
	maxReorder = 16
	// tick keeps apart times that would be equal. It survives rounding to RTP's 90 kHz.
	tick = 100 * time.Microsecond
	// maxStepBack is the furthest that a file's clock may run back before it counts as a new clock.
	maxStepBack = time.Second
)

// timer gives pictures rising presentation times in display order. It takes the order from the
// bitstream and the times from the container, so a well-made file keeps its own times, while raw
// streams, AVI and careless remuxes, which have none or have them in decoding order, are put right.
type timer struct {
	// waiting holds pictures with no final time yet, in display order, and stamps their sorted times.
	waiting []*picture
	stamps  []time.Duration
	// last is the latest picture placed, and lastInRun whether its order compares with theirs.
	last      *picture
	lastInRun bool
	lastStamp time.Duration
	// shift joins the container's clock to ours, after it has restarted.
	shift time.Duration
	// hasPTS is false while decoding times must stand in.
	hasPTS bool
}

// add takes pictures in decoding order.
func (t *timer) add(p *picture) {
	at := t.rank(p)
	t.waiting = slices.Insert(t.waiting, at, p)
	if t.hasPTS = t.hasPTS || p.PTS != untimed; !t.hasPTS {
		p.PTS = p.DTS
	}
	if p.PTS != untimed {
		i, _ := slices.BinarySearch(t.stamps, p.PTS)
		t.stamps = slices.Insert(t.stamps, i, p.PTS)
	}
	if len(t.waiting) > maxReorder {
		t.placeNext()
	}
}

// rank returns a picture's place among those waiting, having placed them all if it starts a new run.
func (t *timer) rank(p *picture) int {
	if p.unranked && !p.restart && len(t.waiting) > 0 {
		p.order = t.waiting[len(t.waiting)-1].order
		return len(t.waiting)
	}
	byOrder := func(q *picture, order int64) int { return cmp.Compare(q.order, order) }
	at, repeated := slices.BinarySearchFunc(t.waiting, p.order, byOrder)
	// The count also restarts unannounced: at an H.264 memory reset, or where a keyframe was lost.
	if p.restart || repeated || t.lastInRun && p.order <= t.last.order {
		t.flush()
		return 0
	}
	return at
}

// flush places every picture that is waiting.
func (t *timer) flush() {
	for len(t.waiting) > 0 {
		t.placeNext()
	}
	t.lastInRun = false
}

func (t *timer) placeNext() {
	p := t.waiting[0]
	t.waiting = t.waiting[1:]
	var following time.Duration
	if t.last != nil {
		following = t.last.PTS + cmp.Or(max(t.last.length, 0), defaultFrameTime)
	}
	if p.PTS == untimed {
		p.PTS = following
	} else {
		p.PTS = t.nextStamp(p, following)
	}
	p.placed = true
	t.last, t.lastInRun = p, true
}

// nextStamp uses up the earliest of the container's times, and mends it if it does not rise.
// following is when the picture before it ends.
func (t *timer) nextStamp(p *picture, following time.Duration) time.Duration {
	stamp, previous := t.stamps[0], t.lastStamp
	t.stamps, t.lastStamp = t.stamps[1:], stamp
	at := stamp + t.shift
	switch {
	case t.last == nil || at > t.last.PTS:
		return at
	case p.Discard || t.last.Discard:
		return t.last.PTS + tick
	case stamp == previous:
		return following
	case t.last.PTS-at > maxStepBack:
		t.shift += following - at
		return following
	default:
		return t.last.PTS + tick
	}
}

// decodingTime is the latest moment at which the first of some pictures, given in decoding order,
// can be decoded with all of them still shown on time. It is the PTS where nothing is reordered.
func decodingTime(pictures []*picture) time.Duration {
	latest := pictures[0].PTS
	for i, p := range pictures {
		if p.placed {
			latest = min(latest, p.PTS-time.Duration(i)*tick)
		}
	}
	return latest
}
