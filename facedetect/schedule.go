package facedetect

import "time"

// maxHeld bounds the frames that one Sequence keeps, whatever their rate.
const maxHeld = 16

// usualInterval stands in for the time between frames where timestamps do not tell it.
const usualInterval = time.Second / 30

// schedule decides which frames of a GOP are scanned, and how long a result may wait. It is a pure
// function of the frames' intervals and of how busy they look. Its clock only rises.
type schedule struct {
	lookahead time.Duration
	// calmGap is the time from one scan to the next in a calm scene.
	calmGap time.Duration

	// now is the time of the latest frame, and interval the time since the one before.
	now, interval time.Duration
	busy          bool
	// since is the time of the shot's last scan or, until scanned, of its first frame.
	since   time.Duration
	scanned bool
}

func newSchedule(settings Settings) schedule {
	if settings.Mode == Static {
		return schedule{}
	}
	return schedule{lookahead: settings.Lookahead, calmGap: min(shortestGap+settings.Lookahead, longestGap)}
}

// advance moves on to the next frame. change is how much it differs from the one before.
func (s *schedule) advance(interval time.Duration, change float32) {
	if interval <= 0 {
		interval = usualInterval
	}
	s.interval = min(interval, time.Second)
	s.now += s.interval
	// The difference between two frames grows about as the root of the time between them.
	s.busy = change > busyChange*sqrt(float32(s.interval.Seconds()))
}

// startShot makes the latest frame the first of a shot.
func (s *schedule) startShot() { s.since, s.scanned, s.busy = s.now, false, false }

func (s *schedule) noteScan() { s.since, s.scanned = s.now, true }

func (s *schedule) gap() time.Duration {
	if s.busy {
		return s.calmGap * 2 / 3
	}
	return s.calmGap
}

// wantsScan reports whether to scan the latest frame. A scan serves the frames on both sides of it,
// so a shot's first comes half a gap in, or as late as the lookahead allows. A GOP of one second
// then needs two scans, and neither is at an end.
func (s *schedule) wantsScan(held int) bool {
	elapsed := s.now - s.since + s.interval*2/5 // Timestamps are rounded.
	if s.scanned {
		return elapsed >= s.gap()
	}
	return elapsed >= (s.gap()-s.interval)/2 || s.mustRelease(s.since, held)
}

// wantsLastScan reports whether the latest frame is too far from a scan, given that none will follow.
func (s *schedule) wantsLastScan() bool {
	return !s.scanned || s.now-s.since > s.gap()*2/3
}

// isPause reports whether an interval is too long for a scan after it to serve the frames before it.
func isPause(interval time.Duration) bool { return interval > longestGap/2 }

// mustRelease reports whether the oldest frame held, of the given time, cannot wait for another.
func (s *schedule) mustRelease(oldest time.Duration, held int) bool {
	return s.now+s.interval-oldest > s.lookahead || held >= maxHeld
}
