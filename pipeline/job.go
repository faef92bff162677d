package pipeline

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Job is a topology while it runs on one worker.
type Job struct {
	worker   *Worker
	id       uint64
	topology Topology
	homeName string
	// homePeer is nil on the home itself.
	homePeer *Peer
	edges    []*edge
	plan     atomic.Pointer[plan]
	// download is nil at home, and for a topology with no code of its own.
	download *download
	stopped  atomic.Bool
	ledger   ledger

	// The rest is used only at home.
	code          []byte
	homeBolts     map[string]BoltFactory
	homeExecutors map[int]*executor
	spouts        []*spoutTask
	stopSpouts    context.CancelFunc
	done          chan struct{}
	stopOnce      sync.Once
	report        func(*TaskError)

	// worker.mu guards these.
	wanted Assignment
	// started is set once the spouts may run.
	started bool
	// couldStart is the clock when every component first had a worker that was ready for it.
	couldStart time.Duration
	err        error
	trees      map[uint64]*tree
	// informed holds the peers that have been sent the topology. No other may send or get its tuples.
	informed map[*Peer]readiness
	// workers are those that are wanted, and news is the message that tells of the plan.
	workers map[string]bool
	news    []byte
}

// edge is one input of one bolt.
type edge struct {
	Input
	index, from, to int
	// turn is where the next shuffle starts.
	turn atomic.Uint64
}

func newJob(worker *Worker, id uint64, topology Topology, homeName string, homePeer *Peer) *Job {
	job := &Job{worker: worker, id: id, topology: topology, homeName: homeName, homePeer: homePeer}
	addEdge := func(input Input, from, to int) {
		edge := &edge{Input: input, index: len(job.edges), from: from, to: to}
		// Topologies that start together must not all pick the same task first.
		edge.turn.Store(id >> 32)
		job.edges = append(job.edges, edge)
	}
	for to, component := range topology.Components {
		for _, input := range component.Inputs {
			addEdge(input, topology.index(input.From), to)
		}
		if component.Tick > 0 {
			addEdge(Input{Stream: tickStream, Grouping: All}, fromRuntime, to)
		}
		if topology.Finite && !component.IsSpout() {
			addEdge(Input{Stream: finishStream, Grouping: All}, fromRuntime, to)
		}
	}
	job.plan.Store(job.newPlan(Assignment{}))
	return job
}

// prepareHome returns the context that the spouts run in.
func (j *Job) prepareHome(home Registry) (ctx context.Context) {
	ctx, j.stopSpouts = context.WithCancel(context.Background())
	j.code, j.homeBolts, j.homeExecutors = home.Code, home.Bolts, map[int]*executor{}
	j.trees, j.informed, j.done = map[uint64]*tree{}, map[*Peer]readiness{}, make(chan struct{})
	for index, component := range j.topology.Components {
		if component.IsSpout() {
			j.spouts = append(j.spouts, newSpoutTask(j, index, home.Spouts[component.Kind]))
		} else if component.Home {
			j.homeExecutors[index] = startExecutor(Slot{j.homeName, homeExecutor})
		}
	}
	return ctx
}

// run drives the spouts and the ticks, and then the end of a finite run.
func (j *Job) run(ctx context.Context) {
	defer close(j.done)
	var spouts, ticks sync.WaitGroup
	ticking, stopTicks := context.WithCancel(ctx)
	for _, e := range j.edges {
		if e.isControl() && e.Stream == tickStream {
			ticks.Go(func() { j.tick(ticking, e) })
		}
	}
	for _, spout := range j.spouts {
		spouts.Go(func() { spout.run(ctx) })
	}
	spouts.Wait()
	stopTicks()
	ticks.Wait()
	if j.topology.Finite {
		j.finish(ctx)
	}
}

// Done closes when every spout has come to its end and has nothing pending, or the job is stopped.
func (j *Job) Done() <-chan struct{} { return j.done }

// Stop ends the job on every worker. Home bolts first finish what is in their queues.
func (j *Job) Stop() {
	j.stopOnce.Do(func() {
		if j.homePeer == nil {
			j.stopSpouts()
			<-j.done
			for index := range j.topology.Components {
				if executor := j.homeExecutors[index]; executor != nil {
					executor.close()
				}
			}
		}
		j.stopped.Store(true)
		if j.download != nil {
			j.download.discard()
		}
		w := j.worker
		w.mu.Lock()
		delete(w.jobs, j)
		for peer := range j.informed {
			delete(peer.jobs, j.id)
			peer.sendJSON(kindStop, j.id, nil)
		}
		w.mu.Unlock()
		w.sweep()
	})
}

func (j *Job) wake() {
	for _, spout := range j.spouts {
		spout.out.Wake()
	}
}

func (j *Job) slots(component int) []Slot { return j.plan.Load().slots[component] }

func (j *Job) assigned(component int, slot Slot) bool {
	return slices.Contains(j.slots(component), slot)
}

func (j *Job) task(component int, slot Slot) Task {
	c := j.topology.Components[component]
	return Task{Component: c.Name, Slot: slot, RawConfig: c.Config, TimeLimit: j.topology.TimeLimit}
}
