package facedetect

import "time"

// maxHeld bounds the frames that one Sequence keeps, whatever their rate.
const maxHeld = 16

// schedule decides which frames of a shot are scanned, and how long a result may wait.
type schedule struct {
	lookahead time.Duration
	// gap is the time from one scan to the next.
	gap time.Duration

	// now is the time of the latest frame, and interval the time since the one before.
	now, interval time.Duration
	due           time.Duration
	scanned       bool
}

func newSchedule(settings Settings) schedule {
	if settings.Mode == Static {
		return schedule{}
	}
	return schedule{lookahead: settings.Lookahead, gap: min(shortestGap+settings.Lookahead, longestGap)}
}

// advance moves on to the next frame. Timestamps that repeat or run backwards count as 30 fps.
func (s *schedule) advance(interval time.Duration) {
	if interval <= 0 {
		interval = time.Second / 30
	}
	s.interval = min(interval, time.Second)
	s.now += s.interval
}

// startShot makes the latest frame the first of a shot. A scan serves the frames on both sides of
// it, so the first comes half a gap later.
func (s *schedule) startShot() {
	s.due, s.scanned = s.now+s.gap/2-s.interval/2, false
}

// wantsScan reports whether to scan the latest frame, given the oldest whose result is held back.
func (s *schedule) wantsScan(oldest time.Duration, held int) bool {
	return s.now+s.interval/2 >= s.due || !s.scanned && s.mustRelease(oldest, held)
}

// wantsLastScan reports whether the latest frame, the last of its shot, is too far from any scan.
func (s *schedule) wantsLastScan() bool {
	return !s.scanned || s.due-s.now < s.gap/3
}

func (s *schedule) noteScan() {
	s.due, s.scanned = s.now+s.gap, true
}

// mustRelease reports whether the oldest result held back cannot wait for another frame.
func (s *schedule) mustRelease(oldest time.Duration, held int) bool {
	return s.lookahead == 0 || s.now+s.interval-oldest > s.lookahead || held >= maxHeld
}
