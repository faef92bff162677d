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

// Ticks converts a duration to the RTP ticks of video, which wrap.
func Ticks(d time.Duration) uint32 { return TicksAt(d, ClockRate) }

// TicksAt is [Ticks] for a clock of any rate.
func TicksAt(d time.Duration, rate int) uint32 {
	fraction := (d % time.Second * time.Duration(rate)).Round(time.Second)
	return uint32(int64(d/time.Second)*int64(rate) + int64(fraction/time.Second))
}

func duration(ticks int64, rate int) time.Duration {
	return time.Duration(ticks/int64(rate))*time.Second + time.Duration(ticks%int64(rate))*time.Second/time.Duration(rate)
}

// counter counts ticks from a track's first timestamp, past the 32 bits at which timestamps wrap.
type counter struct {
	started   bool
	timestamp uint32
	ticks     int64
}

// at is the count at a timestamp near the latest.
func (c *counter) at(timestamp uint32) int64 { return c.ticks + int64(int32(timestamp-c.timestamp)) }

func (c *counter) advance(timestamp uint32) int64 {
	if c.started {
		c.ticks = c.at(timestamp)
	}
	c.started, c.timestamp = true, timestamp
	return c.ticks
}

// clock derives a unit's times from its RTP timestamp, which is a presentation time.
type clock struct {
	counter

	lastPTS, lastDTS time.Duration
	unspent          []time.Duration // presentation times not yet used as decoding times, in order
	running          bool
}

func (c *clock) presentation(timestamp uint32) time.Duration {
	return duration(c.advance(timestamp), ClockRate)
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
