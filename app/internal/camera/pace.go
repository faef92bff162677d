package camera

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

const (
	firstDelay = time.Second
	// delayMargin lets a face be masked before it is found. It is also time enough to replay a GOP
	// after a node dies without its boxes coming late.
	delayMargin = render.HoldBefore
	// peakMemory is how long the slowest result holds the delay up: between this and twice this.
	peakMemory = 10 * time.Second
	// The delay changes by playing this much slower or faster, which is hard to notice.
	slowerBy = 0.10
	fasterBy = 0.03
	// resync is a jump between the camera's clock and ours that is followed at once.
	resync = time.Second
)

// pace decides when each picture is shown: steadily, and late enough for its result to be there.
// It does no I/O and reads no clock.
type pace struct {
	maxDelay time.Duration

	// origin is when a picture with time zero would have arrived, smoothed over jitter.
	origin time.Time
	// delay is how long after that it is shown.
	delay   time.Duration
	lastDTS time.Duration

	// The slowest results of this period and the one before.
	peak, earlierPeak time.Duration
	periodEnds        time.Time
}

func newPace(maxDelay time.Duration) pace {
	return pace{maxDelay: maxDelay, delay: min(firstDelay, maxDelay), peak: firstDelay - delayMargin}
}

// noteLatency takes the time from a frame's arrival to its result.
func (p *pace) noteLatency(latency time.Duration, now time.Time) {
	if p.periodEnds.IsZero() {
		p.periodEnds = now.Add(peakMemory)
	} else if now.After(p.periodEnds) {
		p.peak, p.earlierPeak, p.periodEnds = 0, p.peak, now.Add(peakMemory)
	}
	p.peak = max(p.peak, latency)
}

// due returns when to show the next picture.
func (p *pace) due(dts time.Duration, arrived time.Time) time.Time {
	elapsed := dts - p.lastDTS
	p.lastDTS = dts
	slew := func(toward time.Duration) time.Duration {
		return max(min(toward, time.Duration(slowerBy*float64(elapsed))), -time.Duration(fasterBy*float64(elapsed)))
	}
	late := arrived.Sub(p.origin.Add(dts))
	if p.origin.IsZero() || late > max(p.delay, resync) || late < -resync {
		p.origin = arrived.Add(-dts)
	} else {
		p.origin = p.origin.Add(slew(late / 16))
		p.delay += slew(min(max(p.peak, p.earlierPeak)+delayMargin, p.maxDelay) - p.delay)
	}
	return p.at(dts)
}

// at returns when a moment of the timeline is played.
func (p *pace) at(moment time.Duration) time.Time { return p.origin.Add(moment + p.delay) }
