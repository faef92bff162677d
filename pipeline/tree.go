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
	spout  *spoutTask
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
	progress
	emitted int
	// sealed is set once the spout will add no more.
	sealed bool
	// alone is the peer that is kept free of other work for this tree.
	alone *Peer
	// moved is the clock when it last made progress or was given work.
	moved time.Duration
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
	p.merge(progress{xor: d.id, tuples: 1, bytes: d.size})
}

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
	tree := j.trees[anchor]
	if tree == nil {
		return
	}
	wasFull := tree.spout.full()
	tree.merge(change)
	tree.spout.pending.merge(change)
	tree.moved = clock()
	slot := tree.routes[0].slot
	record := j.worker.record(slot.Worker)
	record.executor(slot.Executor).moved = tree.moved
	if tree.sealed && tree.xor == 0 {
		tree.spout.source.Learn(&record.Node, tree.busy/time.Duration(max(tree.emitted, 1)), tree.moved)
		j.settle(tree, nil)
	} else if wasFull && !tree.spout.full() || tree.class == Background && tree.tuples <= BackgroundWindow/2 {
		tree.spout.out.Wake()
	}
}

// fail tells the home that part of a tree is lost, and reports a task's own error.
func (j *Job) fail(anchor uint64, cause error) {
	taskError, _ := errors.AsType[*TaskError](cause)
	if j.homePeer != nil {
		j.homePeer.sendJSON(kindFail, j.id, failMessage{anchor, taskError})
		return
	}
	if taskError != nil && j.report != nil {
		j.report(taskError)
	}
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	if tree := j.trees[anchor]; tree != nil {
		j.settle(tree, cause)
	}
}

// settle forgets a tree and has its spout told.
func (j *Job) settle(t *tree, cause error) {
	j.forget(t)
	t.cause = cause
	t.spout.settled = append(t.spout.settled, t)
	t.spout.out.Wake()
}

func (j *Job) forget(t *tree) {
	delete(j.trees, t.anchor)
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
