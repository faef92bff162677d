package pipeline

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Job is a topology while it runs on one worker.
type Job struct {
	worker   *Worker
	id       uint64
	topology Topology
	homeName string
	// homePeer is nil on the home itself.
	homePeer   *Peer
	edges      []*edge
	assignment atomic.Pointer[Assignment]
	stopped    atomic.Bool
	ledger     ledger

	// The rest is used only at home.
	homeBolts     map[string]BoltFactory
	homeExecutors map[int]*executor
	spouts        []*spoutTask
	stopSpouts    context.CancelFunc
	done          chan struct{}
	stopOnce      sync.Once
	report        func(*TaskError)
	trees         map[uint64]*tree
	// informed holds the peers that have been sent the topology. No other may send or get its tuples.
	informed map[*Peer]struct{}
	// workers are those that the assignment uses, and news is the message that tells of it.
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
	for to, component := range topology.Components {
		for _, input := range component.Inputs {
			edge := &edge{Input: input, index: len(job.edges), from: topology.index(input.From), to: to}
			// Topologies that start together must not all pick the same task first.
			edge.turn.Store(id >> 32)
			job.edges = append(job.edges, edge)
		}
	}
	job.assignment.Store(&Assignment{})
	return job
}

func (j *Job) prepareHome(home Registry) {
	j.homeBolts, j.homeExecutors = home.Bolts, map[int]*executor{}
	j.trees, j.informed, j.done = map[uint64]*tree{}, map[*Peer]struct{}{}, make(chan struct{})
	for index, component := range j.topology.Components {
		if component.IsSpout() {
			j.spouts = append(j.spouts, newSpoutTask(j, index, home.Spouts[component.Kind]))
		} else if component.Home {
			j.homeExecutors[index] = startExecutor(Slot{j.homeName, homeExecutor})
		}
	}
}

func (j *Job) runSpouts() {
	ctx, stop := context.WithCancel(context.Background())
	j.stopSpouts = stop
	var running sync.WaitGroup
	for _, spout := range j.spouts {
		running.Go(func() { spout.run(ctx) })
	}
	go func() {
		running.Wait()
		close(j.done)
	}()
}

// Done closes when every spout has come to its end and has nothing pending, or the job is stopped.
func (j *Job) Done() <-chan struct{} { return j.done }

// Reassign moves tasks without a pause. A task that loses its slot first finishes the groups it has.
func (j *Job) Reassign(assignment Assignment) {
	w := j.worker
	workers, news := assignment.workers(), encodeJSON(assignMessage{j.homeName, j.topology, assignment})
	w.mu.Lock()
	j.workers, j.news = workers, news
	// Peers are told under the lock that routing takes, so no tuple can overtake the news.
	j.assignment.Store(&assignment)
	for _, peer := range w.peers {
		j.inform(peer)
	}
	w.mu.Unlock()
	w.sweep()
	j.wake()
}

// inform sends the topology and its assignment to a peer that has or had tasks in it.
func (j *Job) inform(peer *Peer) {
	if _, informed := j.informed[peer]; informed || j.workers[peer.name] {
		j.informed[peer], peer.jobs[j.id] = struct{}{}, j
		peer.sendBody(kindAssign, j.id, j.news)
	}
}

func (j *Job) sharesWorkerWith(other *Job) bool {
	for worker := range j.workers {
		if other.workers[worker] {
			return true
		}
	}
	return false
}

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

func (j *Job) slots(component int) []Slot {
	if j.topology.Components[component].Home {
		return []Slot{{j.homeName, homeExecutor}}
	}
	return j.assignment.Load().Slots[j.topology.Components[component].Name]
}

func (j *Job) assigned(component int, slot Slot) bool {
	return slices.Contains(j.slots(component), slot)
}

func (j *Job) task(component int, slot Slot) Task {
	c := j.topology.Components[component]
	return Task{Component: c.Name, Slot: slot, config: c.Config}
}
