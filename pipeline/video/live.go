package video

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// hedgeInterval is how often the GOPs under way are checked for lateness.
const hedgeInterval = 100 * time.Millisecond

var (
	errTooLate    = errors.New("its frames had waited too long")
	errWillBeLate = errors.New("it would be late, so a second node has it too")
)

// liveSpout is the GOPDistributor for a camera.
type liveSpout struct {
	distributor
	policy   Policy
	onShed   func(error)
	rhythm   rhythm
	hedgedAt time.Time

	// ending is set by the feed, and ended by the Tick that took the last of the intake.
	ending atomic.Bool
	ended  bool

	mu sync.Mutex
	// intake holds what has arrived since the last Tick. A nil is a break.
	intake []*heldUnit
	wanted Policy
	wake   func()
}

func (s *liveSpout) put(unit *heldUnit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intake = append(s.intake, unit)
	if s.wake != nil {
		s.wake()
	}
}

func (s *liveSpout) Tick() {
	s.ended = s.ending.Load()
	s.mu.Lock()
	intake := s.intake
	if s.intake, s.policy = nil, s.wanted; s.wake == nil {
		s.wake = s.out.Wake
	}
	s.mu.Unlock()
	// A frame's result waits for those that it looks ahead to.
	s.allowance = max(s.policy.MaxDelay-s.policy.Settings.Lookahead, s.policy.MaxDelay/2)
	s.settings, s.allows = s.policy.Settings, s.policy.Allows

	for _, unit := range intake {
		if unit == nil {
			s.cut()
			s.rhythm.interrupt()
			continue
		}
		s.rhythm.beat(unit.Key, unit.arrived)
		if g := s.add(unit.AccessUnit, unit.arrived); g != nil && !unit.Discard {
			s.note(arrivalNote{g.number, unit.PTS, unit.DTS, unit.arrived})
		}
	}
	for _, g := range s.gops {
		if !g.abandoned {
			s.expire(g)
		}
	}
}

func (s *liveSpout) expire(g *gop) {
	g.noteProgress()
	since, waiting := g.waitingSince()
	switch {
	case s.out.Paused():
		s.abandon(g)
	case waiting && g.attempts == 0 && time.Since(since) > s.policy.MaxDelay:
		s.shed(g, pipeline.ErrNoTask)
	case waiting && g.attempts > 0 && time.Since(since) > replayFor:
		s.giveUp(g, errTooLate)
	}
}

// Next leaves a GOP that finds no task waiting, since a node that restarts is back within moments.
// The oldest GOP, which has the least laxity, chooses first.
func (s *liveSpout) Next() error {
	hedging := time.Since(s.hedgedAt) >= hedgeInterval
	if hedging {
		s.hedgedAt = time.Now()
	}
	for _, g := range s.gops {
		if g.abandoned {
			continue
		}
		options := pipeline.GroupOptions{Class: pipeline.Replay, Work: s.work(g), Priority: s.policy.Priority}
		if hedging && g.hedgeable() && g.tries[0].group.Late(options.Work) && s.hedge(g, options) {
			s.onReplay(g.number, errWillBeLate)
		}
		if g.attempts == 0 {
			options.Class = pipeline.Live
		}
		if err := s.ensureAttempt(g, options); errors.Is(err, pipeline.ErrOverloaded) {
			s.shed(g, err)
		}
		s.send(g)
	}
	if s.ended && len(s.gops) == 0 {
		return io.EOF
	}
	return nil
}

// work expects an open GOP to be as long as the one before.
func (s *liveSpout) work(g *gop) schedule.Work {
	length, interval := s.rhythm.expect()
	work := schedule.Work{Tuples: g.length(), Repeated: g.processed, Deadline: s.allowance, Next: s.allowance}
	if !g.closed {
		work.Tuples = max(length, g.length())
		work.Arriving = time.Duration(work.Tuples-g.length()) * interval
		work.Deadline += work.Arriving
	} else if len(g.units) > 0 {
		work.Arriving = -time.Since(g.units[len(g.units)-1].arrived)
		work.Deadline += work.Arriving
	}
	if since, waiting := g.waitingSince(); waiting {
		work.Next -= time.Since(since)
	}
	work.Span = time.Duration(work.Tuples) * interval
	return work
}

func (s *liveSpout) shed(g *gop, cause error) {
	s.onShed(cause)
	s.abandon(g)
}

// rhythm follows a camera's frame rate and GOP length.
type rhythm struct {
	last time.Time
	// interval is the mean of the latest gaps between units, which number this many.
	interval         time.Duration
	gaps             int
	length, sinceKey int
}

func (r *rhythm) beat(key bool, at time.Time) {
	const gapsKept = 32
	if !r.last.IsZero() {
		r.gaps = min(r.gaps+1, gapsKept)
		r.interval += (min(at.Sub(r.last), time.Second) - r.interval) / time.Duration(r.gaps)
	}
	if key && r.sinceKey > 0 {
		r.length, r.sinceKey = r.sinceKey, 0
	}
	r.last = at
	r.sinceKey++
}

func (r *rhythm) interrupt() { r.last, r.sinceKey = time.Time{}, 0 }

// expect guesses the thesis's cameras until it has seen this one.
func (r *rhythm) expect() (length int, interval time.Duration) {
	const usual, fastest = 15, time.Millisecond
	return cmp.Or(r.length, usual), max(cmp.Or(r.interval, time.Second/usual), fastest)
}
