package video

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
)

const maxDelay = 5 * time.Second

// venue is a home with nodes and cameras, in virtual time.
type venue struct {
	t     *testing.T
	home  *pipeline.Worker
	nodes []*fakeNode
}

type fakeNode struct {
	name    string
	home    *pipeline.Worker
	machine machine

	mu     sync.Mutex
	worker *pipeline.Worker
	wire   *pipelinetest.Wire
	// crashed counts the workers that a deadly unit has taken down.
	crashed sync.WaitGroup
}

func newVenue(t *testing.T, perFrame time.Duration, names ...string) *venue {
	v := &venue{t: t, home: pipeline.NewWorker("home", 0, nil)}
	for _, name := range names {
		n := &fakeNode{name: name, home: v.home}
		n.machine.crash = n.crash
		n.machine.setPace(perFrame)
		n.start()
		v.nodes = append(v.nodes, n)
	}
	t.Cleanup(func() {
		v.home.Close()
		for _, n := range v.nodes {
			n.crashed.Wait()
			n.stop(pipeline.ErrWorkerLost)
			require.Zero(t, n.machine.open.Load(), "what %s has not let go of", n.name)
		}
	})
	return v
}

func (n *fakeNode) start() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.worker = pipeline.NewWorker(n.name, 1, n.machine.engine().Bolts())
	n.wire = pipelinetest.Connect(n.home, n.worker, n.name)
}

func (n *fakeNode) stop(cause error) {
	n.mu.Lock()
	worker, wire := n.worker, n.wire
	n.mu.Unlock()
	wire.Break(cause)
	worker.Close()
}

// crash runs on the executor that is being taken down.
func (n *fakeNode) crash() {
	n.mu.Lock()
	wire := n.wire
	n.mu.Unlock()
	wire.Break(pipeline.ErrWorkerCrashed)
	n.crashed.Go(func() {
		n.stop(pipeline.ErrWorkerCrashed)
		time.Sleep(100 * time.Millisecond)
		n.start()
	})
}

func assign(nodes []*fakeNode) pipeline.Assignment {
	var slots []pipeline.Slot
	for _, n := range nodes {
		slots = append(slots, pipeline.Slot{Worker: n.name})
	}
	return pipeline.Assignment{Slots: map[string][]pipeline.Slot{Decoder: slots, FaceDetector: slots}}
}

type fakeCamera struct {
	*Feed
	policy Policy
	job    *pipeline.Job

	mu      sync.Mutex
	results []Result
	gops    []GOPReport
	replays []error
	shed    []error
	gaveUp  []error
}

func (v *venue) addCamera() *fakeCamera {
	c := &fakeCamera{policy: Policy{Settings: facedetect.DefaultSettings(), MaxDelay: maxDelay}}
	c.Feed = NewFeed(c.policy, c)
	topology, err := Topology("camera", 0)
	require.NoError(v.t, err)
	c.job, err = v.home.Start(topology, assign(v.nodes), c.Registry(), nil)
	require.NoError(v.t, err)
	return c
}

func (c *fakeCamera) note(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func (c *fakeCamera) Result(r Result)        { c.note(func() { c.results = append(c.results, r) }) }
func (c *fakeCamera) Finished(gop GOPReport) { c.note(func() { c.gops = append(c.gops, gop) }) }
func (c *fakeCamera) Replayed(_ uint64, cause error) {
	c.note(func() { c.replays = append(c.replays, cause) })
}
func (c *fakeCamera) Shed(cause error)   { c.note(func() { c.shed = append(c.shed, cause) }) }
func (c *fakeCamera) GaveUp(cause error) { c.note(func() { c.gaveUp = append(c.gaveUp, cause) }) }

// play sends units in real time while more says so, and returns their number once all has come to rest.
func (c *fakeCamera) play(more func(n int) bool, natures map[int]byte) (n int) {
	for ; n%gopLength != 0 || more(n); n++ {
		c.Push(unitAt(n, natures[n]), time.Now())
		time.Sleep(interval)
	}
	c.Break()
	time.Sleep(time.Minute)
	c.job.Stop()
	return n
}

func upTo(count int) func(int) bool { return func(n int) bool { return n < count } }

// skipped requires every frame once and in order, and returns those that were skipped.
func (c *fakeCamera) skipped(t *testing.T, count int) (skipped []int) {
	t.Helper()
	require.Len(t, c.results, count)
	for n, result := range c.results {
		require.EqualValues(t, n, result.Frame)
		require.Equal(t, time.Duration(n+1)*interval, result.PTS)
		if result.Skipped {
			skipped = append(skipped, n)
		}
	}
	return skipped
}
