package pipeline

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// Group is a run of tuples that go to one task, in order, and are acknowledged or failed as one.
type Group struct {
	out  *SpoutOutput
	tree *tree
	lean bool
}

// Open starts a group on the default stream. Unless it returns [ErrNoTask], [ErrOverloaded] or [ErrBusy],
// Fail may follow with the id at any time, and Ack after the group's End.
func (o *SpoutOutput) Open(id any, options GroupOptions) (*Group, error) {
	return o.open(id, options, func(e *edge, slots []Slot) (Slot, error) { return o.task.dispatch(e, slots, options) })
}

// Hedge opens a second attempt at the same work on another worker, or returns [ErrBusy] if none would do better.
// The spout emits the same tuples to both, and aborts one when the other is acknowledged.
func (g *Group) Hedge(id any, options GroupOptions) (*Group, error) {
	return g.out.open(id, options, func(_ *edge, slots []Slot) (Slot, error) { return g.out.task.hedge(g.tree, slots, options.Work) })
}

func (o *SpoutOutput) open(id any, options GroupOptions, pick picker) (*Group, error) {
	tree, err := o.task.plantGroup(id, options, pick)
	if err != nil {
		return nil, err
	}
	return &Group{o, tree, options.Class == Live && o.task.source.Verdict() == schedule.Lean}, nil
}

// Emit sends the group's next payload.
func (g *Group) Emit(payload any) { g.out.emit(g.tree, Data, payload, false) }

// Due gives the tuples that follow a deadline. An executor takes the tuple that is due first.
func (g *Group) Due(deadline time.Time) { g.tree.due = max(clock()+time.Until(deadline), 1) }

// End closes the group.
func (g *Group) End() { g.out.emit(g.tree, End, nil, true) }

// Abort gives the group up. An Ack or Fail that was already on its way may still arrive.
func (g *Group) Abort() {
	job := g.out.task.job
	job.worker.mu.Lock()
	open := !g.tree.forgotten
	if open {
		if g.tree.class != Untimed {
			g.out.task.source.Outrun(&job.worker.record(g.Worker()).Node, job.worker.attempt(g.tree), clock())
		}
		job.forget(g.tree)
	}
	job.worker.mu.Unlock()
	if open {
		g.out.task.abort(g.tree)
	}
}

// Worker names the worker that has the group, on the first edge if there are several.
func (g *Group) Worker() string { return g.tree.routes[0].slot.Worker }

// Lean reports whether the executors are falling behind, so that the group should be done in a cheaper way.
func (g *Group) Lean() bool { return g.lean }

// Progress returns the number of the group's tuples, and those that came of them, that have yet to be processed,
// and the time that the others took.
func (g *Group) Progress() (pending int, busy time.Duration) {
	worker := g.out.task.job.worker
	worker.mu.Lock()
	defer worker.mu.Unlock()
	return max(g.tree.tuples, 0), g.tree.busy
}

// Late reports whether the group is expected to miss a deadline of the work as it now stands.
func (g *Group) Late(work schedule.Work) bool {
	task := g.out.task
	task.job.worker.mu.Lock()
	defer task.job.worker.mu.Unlock()
	return task.source.Late(work, task.job.worker.attempt(g.tree))
}

// Forecast returns the work in this many background tuples, and how long they would take in groups of a size.
// The time is zero until a group has been measured, and while the topology has no task.
func (o *SpoutOutput) Forecast(tuples, groupSize int) (work float64, takes time.Duration) {
	task := o.task
	task.job.worker.mu.Lock()
	defer task.job.worker.mu.Unlock()
	if slots := task.job.slots(task.defaultEdges()[0].to); len(slots) > 0 && task.source.Measured() {
		takes = task.source.Forecast(tuples, groupSize, task.job.worker.survey(slots, nil))
	}
	return task.source.Cost() * float64(tuples), takes
}
