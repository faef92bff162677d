package camera

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// longGOP is where the operator is told, and endlessGOP where a feed counts as one that cannot be cut.
	longGOP    = 5 * time.Second
	endlessGOP = 10 * time.Second
	// heavyLoss is the share of packets at which most keyframes are damaged.
	heavyLoss = 0.01
	// receptionsKept is about as many seconds.
	receptionsKept = 10
)

// signal follows the quality of what a camera sends. The zero value is ready.
type signal struct {
	mu sync.Mutex
	reading
	lastError   string
	lastErrorAt time.Time
}

// reading is what is known of the present connection.
type reading struct {
	keyTime, lastPTS  time.Duration
	previous, current gopSpan
	receptions        []codec.Reception
	// keyWanted says that something waits for the next key unit.
	keyWanted bool
}

type gopSpan struct {
	frames               int
	length               time.Duration
	reordered, refreshed bool
}

// gop is the latest whole GOP, or the one under way once that is the longer.
func (r *reading) gop() gopSpan {
	if r.current.length > r.previous.length {
		return r.current
	}
	return r.previous
}

func (s *signal) noteUnit(unit codec.AccessUnit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.frames > 0 {
		s.current.length = max(s.current.length, unit.PTS-s.keyTime)
	}
	if unit.Key {
		s.previous, s.current, s.keyTime = s.current, gopSpan{}, unit.PTS
		s.keyWanted = false
	}
	s.current.frames++
	s.current.reordered = s.current.reordered || !unit.Key && unit.PTS < s.lastPTS
	s.lastPTS = unit.PTS
}

func (s *signal) noteReception(reception codec.Reception) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.receptions = append(s.receptions[max(0, len(s.receptions)+1-receptionsKept):], reception)
	s.current.refreshed = s.current.refreshed || reception.Refreshes > 0
}

func (s *signal) wantKey() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keyWanted = true
}

// keyOverdue reports whether a key unit is wanted or needed, and shows no sign of coming.
func (s *signal) keyOverdue(needed bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (needed || s.keyWanted) && s.current.length >= endlessGOP
}

// disconnected forgets the connection, since the camera's settings may be changed before the next.
func (s *signal) disconnected() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reading = reading{}
}

func (s *signal) noteError(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastError, s.lastErrorAt = err.Error(), time.Now()
}

// uncuttable reports whether the feed's GOPs are too long to share between nodes.
func (s *signal) uncuttable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gop().length >= endlessGOP
}

func (s *signal) describe() api.Signal {
	s.mu.Lock()
	defer s.mu.Unlock()
	gop := s.gop()
	described := api.Signal{
		BFrames: s.previous.reordered || s.current.reordered, LossPercent: math.Round(1000*s.loss()) / 10,
		Advice: s.advice(), LastError: s.lastError, LastErrorAt: s.lastErrorAt,
	}
	// The start of the first GOP says nothing of its length.
	if s.previous.frames > 0 || gop.length >= longGOP {
		described.GOPFrames, described.GOPSeconds = gop.frames, math.Round(10*gop.length.Seconds())/10
	}
	return described
}

func (r *reading) loss() float64 {
	var lost, sent int
	for _, reception := range r.receptions {
		lost, sent = lost+reception.Lost, sent+reception.Lost+reception.Packets
	}
	return float64(lost) / float64(max(sent, 1))
}

// advice names the settings to change, the most harmful first.
func (r *reading) advice() (advice []string) {
	if slices.ContainsFunc(r.receptions, func(r codec.Reception) bool { return r.Oversized > 0 }) {
		advice = append(advice, "some pictures are too large to take; lower the camera's bit rate or resolution")
	}
	if r.loss() >= heavyLoss {
		advice = append(advice, "packets are being lost, which damages the picture; use a cable, lower the camera's bit rate, or send RTSP over TCP")
	}
	switch gop := r.gop(); {
	case gop.length < longGOP:
	case gop.refreshed:
		advice = append(advice, "the camera sends no true keyframes, so one node must do all its work and new viewers may get no picture; "+
			"turn off intra-refresh and open GOP in its settings")
	default:
		advice = append(advice, "keyframes are far apart, so nodes cannot share the work and new viewers wait; "+
			"set the camera's keyframe (I-frame) interval to 1 or 2 s, and turn off any smart codec such as H.264+")
	}
	if r.previous.reordered || r.current.reordered {
		advice = append(advice, "the video has B-frames, which WebRTC cannot play, so viewers take a slower path; "+
			"set B-frames to 0, or the profile to Baseline")
	}
	return advice
}
