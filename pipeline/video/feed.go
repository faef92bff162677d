package video

import (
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
	// Allows, if not nil, is asked before any video goes to a worker. It must be quick.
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

// LiveSpout is a feed's GOPDistributor.
type LiveSpout interface {
	pipeline.Spout
	pipeline.Ticker
}

// Spout returns the GOPDistributor alone, for a topology that takes the Decoder's frames and has no Collector.
func (f *Feed) Spout(out *pipeline.SpoutOutput) LiveSpout {
	f.spout.start(out)
	return &f.spout
}

// Push adds a unit whose times come from a [codec.Timeline].
func (f *Feed) Push(unit codec.AccessUnit, arrived time.Time) { f.spout.put(&heldUnit{unit, arrived}) }

// End says that nothing more will be pushed. The topology is done when the frames in hand have their results.
func (f *Feed) End() {
	f.Break()
	f.spout.ending.Store(true)
}

// Break says that the camera has gone, so that the frames in hand need not wait for more.
func (f *Feed) Break() { f.spout.put(nil) }
