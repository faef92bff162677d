package pipeline

import (
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// tree is a spout's tuple or group with all that came of it. As in Storm, the id of each tuple is XORed in
// when it is emitted and again when it has been processed, so the tree is complete when that comes to zero.
// worker.mu guards it.
type tree struct {
	spout *spoutTask
	// anchor is zero for a tuple that nobody waits for.
	anchor uint64
	id     any
	class  Class
	work   schedule.Work
	// due is that of the next tuple, and belongs to the spout.
	due time.Duration
	// routes are those of the spout's own tuples.
	routes []route
	// peers are the workers that any of its tuples went to.
	peers []*Peer
	// These spare most trees two allocations.
	firstRoute [1]route
	firstPeer  [1]*Peer
	// key is that of the spout's own tuples.
	key string
	// parents is set for a tree that a bolt started by resuming tuples.
	parents []parent
	progress
	passage passage
	emitted int
	// sealed is set once the spout will add no more.
	sealed    bool
	forgotten bool
	// silent keeps the outcome from the spout.
	silent bool
	// alone is the peer that is kept free of other work for this tree.
	alone *Peer
	// moved is the clock when it last made progress or was given work.
	planted, moved time.Duration
	// cause is why it failed.
	cause error
}

// progress is a change to a tree, or the sum of all changes.
type progress struct {
	xor           uint64
	tuples, bytes int
	busy          time.Duration
}

func (p *progress) add(d delivery) {
	p.merge(progress{xor: d.id, tuples: 1, bytes: d.weight()})
}

// weight is about what a tuple takes on a link, which is never nothing.
func (d delivery) weight() int { return tupleHeadSize + d.size }

func (p *progress) merge(other progress) {
	p.xor ^= other.xor
	p.tuples += other.tuples
	p.bytes += other.bytes
	p.busy += other.busy
}

// BackgroundWindow is how many tuples of a background group a spout should keep pending: enough that the executor
// never waits, and few enough that live tuples do not queue behind them on the link. The spout is woken at half.
const BackgroundWindow = 32

// acknowledge tells the home that a tuple has been processed.
func (j *Job) acknowledge(anchor uint64, change progress) {
	if j.homePeer != nil {
		j.homePeer.sendAck(j.id, anchor, change)
		return
	}
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	if tree := j.trees[anchor]; tree != nil {
		j.advance(tree, change)
	}
}

func (j *Job) plant(t *tree) {
	t.anchor, t.planted = newID(), clock()
	j.trees[t.anchor] = t
	t.spout.open++
}

func (j *Job) advance(t *tree, change progress) {
	wasFull := t.spout.full()
	t.merge(change)
	t.passage.note(change.bytes, t.bytes)
	t.spout.pending.merge(change)
	t.moved = clock()
	complete := t.sealed && t.xor == 0
	if t.class != Untimed {
		j.worker.observe(t, complete)
	}
	if complete {
		j.settle(t, nil)
	} else if wasFull && !t.spout.full() || t.class == Background && t.tuples <= BackgroundWindow/2 {
		t.spout.out.Wake()
	}
}

// fail tells the home that part of a tree is lost, and reports a task's own error.
func (j *Job) fail(anchor uint64, cause error) {
	taskError, _ := errors.AsType[*TaskError](cause)
	if j.homePeer != nil {
		j.homePeer.sendJSON(kindFail, j.id, failMessage{anchor, taskError, errors.Is(cause, ErrRefused)})
		return
	}
	if taskError != nil {
		j.tell(taskError)
	}
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	j.disturb(cause)
	if tree := j.trees[anchor]; tree != nil {
		j.settle(tree, cause)
	}
}

func (j *Job) tell(failure *TaskError) {
	if j.report != nil {
		j.report(failure)
	}
}

// settle forgets a tree and has its spout told, or its parents.
func (j *Job) settle(t *tree, cause error) {
	j.forget(t)
	t.spout.out.Wake()
	if t.cause = cause; cause != nil {
		j.disturb(cause)
	}
	if t.parents != nil {
		j.settleParents(t, cause)
		return
	}
	if !t.silent {
		t.spout.settled = append(t.spout.settled, t)
	}
	if cause != nil {
		t.spout.counters.failed.Add(1)
	} else {
		t.spout.counters.acked.Add(1)
		t.spout.counters.waited.Add(uint64(t.moved - t.planted))
	}
}

func (j *Job) forget(t *tree) {
	delete(j.trees, t.anchor)
	t.forgotten = true
	t.passage.rest()
	t.spout.pending.merge(progress{tuples: -t.tuples, bytes: -t.bytes})
	t.spout.open--
	if t.alone != nil {
		t.alone.reservedUntil = time.Time{}
	}
}

// failTreesOn fails the trees that depend on a peer, or those of them that the filter picks.
func (j *Job) failTreesOn(peer *Peer, cause error, picked func(*tree) bool) {
	for _, tree := range j.trees {
		if slices.Contains(tree.peers, peer) && picked(tree) {
			j.settle(tree, cause)
		}
	}
}

// movable reports whether a replay of the tree would find a healthy task.
func (j *Job) movable(t *tree) bool {
	return !slices.ContainsFunc(t.routes, func(r route) bool { return len(j.healthyOf(j.slots(r.edge.to))) == 0 })
}

func (j *Job) expireTrees() {
	for _, tree := range j.trees {
		if timeout := j.topology.Timeout; timeout > 0 && tree.xor != 0 && clock()-tree.moved > timeout {
			j.settle(tree, ErrTimeout)
		}
	}
}
