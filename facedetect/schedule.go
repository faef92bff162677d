package facedetect

import "time"

const (
	// maxHeld bounds the frames that one Sequence keeps, whatever their rate.
	maxHeld = 16
	// usualInterval stands in for the time between frames where timestamps do not tell it.
	usualInterval = time.Second / 30
	// longestInterval is the most time between two frames for which a scan after it still serves those before.
	longestInterval = 250 * time.Millisecond

	// A scene is calm if its luma changes by less than calmChange in a second. The difference between
	// two frames grows about as the root of the time between them.
	calmChange = 12
	// Faces are hard to follow from one frame to the next if the luma changes by more than busyChange.
	busyChange = 8.5
	// Faces that come and go make a scene busy, and then wild.
	busyUpsets, wildUpsets = 2, 3
	// The paces say how many times as often as usual a scene is scanned.
	calmPace, busyPace, wildPace = 0.5, 1.5, 2.5
)

// schedule decides which frames of a GOP are scanned, and how long a result may wait. It is a pure
// function of the frames' intervals and of how busy they look. Its clock only rises.
type schedule struct {
	effort effort

	// now is the time of the latest frame, and interval the time since the one before.
	now, interval time.Duration
	pace          float32
	// since is the time of the shot's last scan or, until scanned, of its first frame.
	since   time.Duration
	scanned bool
}

// advance moves on to the next frame. change is how much it differs from the one before, and
// upsets is how many faces have lately come, gone or been lost.
func (s *schedule) advance(interval time.Duration, change float32, upsets int) {
	if interval <= 0 {
		interval = usualInterval
	}
	s.interval = min(interval, time.Second)
	s.now += s.interval
	s.pace = min(max(s.scenePace(change, upsets), s.effort.slowest), s.effort.fastest)
}

func (s *schedule) scenePace(change float32, upsets int) float32 {
	switch {
	case upsets >= wildUpsets:
		return wildPace
	case upsets >= busyUpsets || change > busyChange:
		return busyPace
	case change < calmChange*sqrt(float32(s.interval.Seconds())):
		return calmPace
	}
	return 1
}

// startShot makes the latest frame the first of a shot.
func (s *schedule) startShot() { s.since, s.scanned, s.pace = s.now, false, 1 }

func (s *schedule) noteScan() { s.since, s.scanned = s.now, true }

func (s *schedule) gap() time.Duration { return time.Duration(float64(s.effort.gap) / float64(s.pace)) }

// wantsScan reports whether to scan the latest frame. A scan serves the frames on both sides of it,
// so a shot's first comes half a gap in, or as late as the lookahead allows. A GOP of one second
// then needs two scans, and neither is at an end.
func (s *schedule) wantsScan(held int) bool {
	elapsed := s.now - s.since + s.interval*2/5 // Timestamps are rounded.
	if s.scanned {
		return elapsed >= s.gap() || s.effort.watertight && s.mustRelease(s.since+s.interval, held)
	}
	return elapsed >= (s.gap()-s.interval)/2 || s.mustRelease(s.since, held)
}

// wantsLastScan reports whether the latest frame is too far from a scan, given that none will follow.
func (s *schedule) wantsLastScan() bool {
	return !s.scanned || float32(s.now-s.since) > float32(s.gap())*s.effort.reach
}

// stride is the number of frames from one check of a trail to the next.
func (s *schedule) stride() int { return max(int((s.effort.stride+s.interval/2)/s.interval), 1) }

// mustRelease reports whether the oldest frame held, of the given time, cannot wait for another.
func (s *schedule) mustRelease(oldest time.Duration, held int) bool {
	return s.now+s.interval-oldest > s.effort.lookahead || held >= maxHeld
}
