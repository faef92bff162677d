package rtpvideo

import (
	"slices"
	"time"
)

const (
	// ClockRate is the RTP clock rate of all video, in ticks a second.
	ClockRate = 90000
	// maxLead is the furthest apart that reordering puts neighbours. A larger step is a jump.
	maxLead = 2 * time.Second
	// assumedInterval spaces the first decoding times of a reordered stream, before its rate is known.
	assumedInterval = time.Second / 30
)

// Ticks converts a duration to RTP ticks, which wrap.
func Ticks(d time.Duration) uint32 {
	return uint32(int64(d/time.Second)*ClockRate + int64(d%time.Second)*ClockRate/int64(time.Second))
}

// clock derives a unit's times from its RTP timestamp, which is a presentation time of 32 bits.
type clock struct {
	started   bool
	timestamp uint32
	ticks     int64

	lastPTS, lastDTS time.Duration
	unspent          []time.Duration // presentation times not yet used as decoding times, in order
	running          bool
}

func (c *clock) presentation(timestamp uint32) time.Duration {
	if c.started {
		c.ticks += int64(int32(timestamp - c.timestamp))
	}
	c.started, c.timestamp = true, timestamp
	return time.Duration(c.ticks/ClockRate)*time.Second + time.Duration(c.ticks%ClockRate)*time.Second/ClockRate
}

// decoding uses the presentation times in rising order as decoding times, reorder pictures late.
func (c *clock) decoding(pts time.Duration, reorder int) time.Duration {
	if reorder == 0 || (pts-c.lastPTS).Abs() > maxLead {
		c.unspent, c.running = c.unspent[:0], false
	}
	if !c.running {
		for early := reorder; early > 0; early-- {
			c.unspent = append(c.unspent, pts-time.Duration(early)*assumedInterval)
		}
	}
	place, _ := slices.BinarySearch(c.unspent, pts)
	c.unspent = slices.Insert(c.unspent, place, pts)

	// When a stream turns out to reorder more than it said, decoding times creep until they catch up.
	dts := c.lastDTS + time.Millisecond
	if spent := len(c.unspent) - reorder; spent > 0 {
		if next := c.unspent[spent-1]; next > c.lastDTS || !c.running {
			dts = next
		}
		c.unspent = slices.Delete(c.unspent, 0, spent)
	}
	c.lastPTS, c.lastDTS, c.running = pts, dts, true
	return dts
}
