package video

import (
	"errors"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Observer hears what becomes of a live feed. Its methods must not block.
type Observer interface {
	// Result is called once for each frame, in display order. Its Node is the worker's name.
	Result(Result)
	// Finished follows the last result of each GOP.
	Finished(GOPReport)
	Replayed(gop uint64, cause error)
	// Shed says why a GOP was not started.
	Shed(cause error)
	// GaveUp says why a GOP that was started was not finished.
	GaveUp(cause error)
}

// Feed takes a camera's access units into the topology. It never makes the camera wait:
// what the nodes cannot finish within the longest delay is shed, a whole GOP at a time.
type Feed struct {
	spout    liveSpout
	registry pipeline.Registry
}

// Policy is how a feed's GOPs are analysed, and by whom.
type Policy struct {
	Settings facedetect.Settings
	// MaxDelay is the longest that a frame may wait for its result.
	MaxDelay time.Duration
	// Priority weighs the feed against others under overload. Zero counts as 1.
	Priority int
	// Allows, if not nil, is asked before any video goes to a worker. It is called often and under the
	// runtime's lock, so it must be quick and must not call the runtime or the hub.
	Allows func(worker, codec string) bool
}

// SetPolicy applies to each GOP that starts after it. A GOP on a worker that is no longer allowed is taken
// away from it before it is sent anything that is pushed later.
func (f *Feed) SetPolicy(policy Policy) {
	f.spout.mu.Lock()
	defer f.spout.mu.Unlock()
	f.spout.wanted = policy
}

// NewFeed returns a feed for a topology to be started with its Registry.
func NewFeed(policy Policy, observer Observer) *Feed {
	f := &Feed{}
	f.spout.distributor = distributor{onReplay: observer.Replayed, onGiveUp: observer.GaveUp}
	f.spout.wanted, f.spout.onShed = policy, observer.Shed
	f.registry = homeRegistry(&f.spout, &f.spout.distributor, newCollector(true, observer.Result, observer.Finished))
	return f
}

// Registry holds the feed's GOPDistributor and Collector.
func (f *Feed) Registry() pipeline.Registry { return f.registry }

// Push adds a unit whose times come from a [codec.Timeline].
func (f *Feed) Push(unit codec.AccessUnit, arrived time.Time) { f.spout.put(&heldUnit{unit, arrived}) }

// Break says that the camera has gone, so that the frames in hand need not wait for more.
func (f *Feed) Break() { f.spout.put(nil) }

// liveSpout is the GOPDistributor for a camera.
type liveSpout struct {
	distributor
	maxDelay time.Duration
	onShed   func(error)
	// recent holds the arrivals of the last second, which say how much work the next GOP brings.
	recent []time.Time

	mu sync.Mutex
	// intake holds what has arrived since the last Tick. A nil is a break.
	intake []*heldUnit
	wanted Policy
	wake   func()
}

var errTooLate = errors.New("its frames had waited too long")

func (s *liveSpout) put(unit *heldUnit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intake = append(s.intake, unit)
	if s.wake != nil {
		s.wake()
	}
}

func (s *liveSpout) Tick() {
	s.mu.Lock()
	intake := s.intake
	s.settings, s.maxDelay = s.wanted.Settings, s.wanted.MaxDelay
	if s.intake = nil; s.wake == nil {
		s.wake = s.out.Wake
	}
	s.mu.Unlock()

	for _, unit := range intake {
		if unit == nil {
			s.cut()
		} else if g := s.add(unit.AccessUnit, unit.arrived); g != nil && !unit.Discard {
			s.out.Notify(notesStream, arrivalNote{g.number, unit.PTS, unit.DTS, unit.arrived})
			s.recent = append(s.recent, unit.arrived)
		}
	}
	for len(s.recent) > 0 && time.Since(s.recent[0]) > time.Second {
		s.recent = s.recent[1:]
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
	case waiting && g.attempts == 0 && time.Since(since) > s.maxDelay:
		s.shed(g, pipeline.ErrNoTask)
	case waiting && g.attempts > 0 && time.Since(since) > replayFor:
		s.giveUp(g, errTooLate)
	}
}

// Next leaves a GOP that finds no task waiting, since a node that restarts is back within moments.
func (s *liveSpout) Next() error {
	for _, g := range s.gops {
		var options pipeline.GroupOptions
		if g.attempts == 0 && !g.abandoned {
			options.Within, options.Tuples = max(s.maxDelay-time.Since(g.units[0].arrived), 1), len(s.recent)
		}
		if err := s.send(g, options); errors.Is(err, pipeline.ErrOverloaded) {
			s.shed(g, err)
		}
	}
	return nil
}

func (s *liveSpout) shed(g *gop, cause error) {
	s.onShed(cause)
	s.abandon(g)
}
