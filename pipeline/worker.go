package pipeline

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
)

// Worker is the runtime of one process.
type Worker struct {
	// LoadCode, if it is set before the worker serves a home, lets it run topologies' own code.
	LoadCode CodeLoader
	// Shard, if it is set then, is the one executor that this worker runs of those that its name has. See [Shards].
	Shard *int

	name      string
	bolts     map[string]BoltFactory
	executors []*executor
	stop      context.CancelFunc
	running   sync.WaitGroup

	// mu guards these maps, the state of each peer, and the trees of every job whose home this is.
	mu      sync.Mutex
	jobs    map[*Job]struct{}
	peers   map[string]*Peer
	records map[string]*record
}

// NewWorker starts a worker whose executors can run the given kinds of bolt.
// A worker that is only a home needs neither.
func NewWorker(name string, executors int, bolts map[string]BoltFactory) *Worker {
	ctx, stop := context.WithCancel(context.Background())
	w := &Worker{
		name: name, bolts: bolts, stop: stop,
		jobs: map[*Job]struct{}{}, peers: map[string]*Peer{}, records: map[string]*record{},
	}
	for index := range executors {
		w.executors = append(w.executors, startExecutor(Slot{name, index}))
	}
	w.running.Go(func() { w.monitor(ctx) })
	return w
}

// Start makes this worker a topology's home. The registry has the code of its home components.
// report, if not nil, is told of each task that fails, on any worker, and must not block.
func (w *Worker) Start(topology Topology, assignment Assignment, home Registry, report func(*TaskError)) (*Job, error) {
	if err := topology.Validate(); err != nil {
		return nil, err
	}
	for _, c := range topology.Components {
		if c.IsSpout() && home.Spouts[c.Kind] == nil || !c.IsSpout() && c.Home && home.Bolts[c.Kind] == nil {
			return nil, fmt.Errorf("topology %q: component %q: kind %q is not registered", topology.Name, c.Name, c.Kind)
		}
	}
	job := newJob(w, newID(), topology, w.name, nil)
	job.report = report
	ctx := job.prepareHome(home)
	w.mu.Lock()
	w.jobs[job] = struct{}{}
	w.mu.Unlock()
	job.Reassign(assignment)
	go job.run(ctx)
	return job, nil
}

// Close stops every job and waits for the executors.
func (w *Worker) Close() {
	w.stop()
	w.running.Wait()
	w.mu.Lock()
	jobs := slices.Collect(maps.Keys(w.jobs))
	w.mu.Unlock()
	for _, job := range jobs {
		job.Stop()
	}
	for _, executor := range w.executors {
		executor.close()
	}
}

// leavesToOtherShard reports whether a tuple for one of this name's executors must go round by the home.
func (w *Worker) leavesToOtherShard(executor int) bool {
	return w.Shard != nil && *w.Shard != executor && executor >= 0 && executor < len(w.executors)
}

// sweep asks each executor to let go of tasks and groups that are no longer wanted.
func (w *Worker) sweep() {
	for _, executor := range w.executors {
		executor.inbox.requestSweep()
	}
}

// newID is never zero, and random so that the XOR of a set of them is zero only when each comes twice.
func newID() uint64 { return rand.Uint64() | 1 }
