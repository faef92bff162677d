package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

const (
	defaultMaxPending = 1024
	maxPendingBytes   = 64 << 20
	idleSpoutInterval = 100 * time.Millisecond
)

// spoutTask drives one spout on a goroutine of its own.
type spoutTask struct {
	job       *Job
	component int
	factory   SpoutFactory
	counters  *counters
	out       *SpoutOutput
	edges     []*edge
	// spout is nil at first, and after a failure.
	spout Spout
	// calmUntil keeps a user's spout from replaying a failure as fast as it can.
	calmUntil time.Duration

	// worker.mu guards the rest.
	pending progress
	window  window
	open    int
	settled []*tree
	source  schedule.Source
	claim   claim
}

func newSpoutTask(job *Job, component int, factory SpoutFactory) *spoutTask {
	t := &spoutTask{job: job, component: component, factory: factory, window: window{weight: windowBytes}}
	t.counters = job.ledger.countersFor(job, component, t.slot())
	for _, e := range job.edges {
		if e.from == component {
			t.edges = append(t.edges, e)
		}
	}
	t.out = &SpoutOutput{task: t, wake: make(chan struct{}, 1)}
	return t
}

func (t *spoutTask) slot() Slot { return Slot{t.job.homeName, homeExecutor} }

func (t *spoutTask) run(ctx context.Context) {
	defer func() { closeComponent(t.spout) }()
	idle := time.NewTicker(idleSpoutInterval)
	defer idle.Stop()
	for ctx.Err() == nil {
		t.out.emitted = false
		err := guard(t.step)
		wake := t.out.wake
		switch {
		case errors.Is(err, io.EOF):
			if t.drained() {
				return
			}
		case err != nil:
			t.restart(err)
			wake = nil
		case t.out.emitted:
			continue
		}
		select {
		case <-wake:
		case <-idle.C:
		case <-ctx.Done():
		}
	}
}

func (t *spoutTask) step() error {
	if t.spout == nil {
		if !t.job.mayStart(t.component) {
			return nil
		}
		spout, err := t.factory(t.job.task(t.component, t.slot()), t.out)
		if err != nil {
			return err
		}
		t.spout = spout
	}

	w, users := t.job.worker, t.job.topology.Components[t.component].IsUsers()
	w.mu.Lock()
	settled, held := t.settled, t.full() || users && !t.job.plan.Load().complete
	t.settled = nil
	w.mu.Unlock()
	for _, tree := range settled {
		if tree.cause == nil {
			t.spout.Ack(tree.id)
			continue
		}
		// Aborting here, and not where the failure was seen, keeps the mark behind the group's last tuple.
		t.abort(tree)
		t.spout.Fail(tree.id, tree.cause)
		t.calmUntil = clock() + idleSpoutInterval/2
	}

	if ticker, ok := t.spout.(Ticker); ok {
		ticker.Tick()
	}
	if held || t.out.Paused() || users && clock() < t.calmUntil {
		return nil
	}
	return t.spout.Next()
}

func (t *spoutTask) abort(tree *tree) {
	if len(tree.routes) > 0 && tree.routes[0].group != 0 {
		t.job.abort(tree.anchor, tree.routes)
	}
}

// restart drops the spout with its trees, whose ids would mean nothing to the next one.
func (t *spoutTask) restart(cause error) {
	t.counters.failures.Add(1)
	name := t.job.topology.Components[t.component].Name
	t.job.fail(0, &TaskError{Component: name, Worker: t.job.homeName, Message: cause.Error()})
	closeComponent(t.spout)
	t.spout = nil

	t.job.worker.mu.Lock()
	for _, tree := range t.job.trees {
		if tree.spout == t {
			t.job.settle(tree, cause)
		}
	}
	orphans := t.settled
	t.settled = nil
	t.job.worker.mu.Unlock()
	for _, tree := range orphans {
		t.abort(tree)
	}
}

func (t *spoutTask) drained() bool {
	t.job.worker.mu.Lock()
	defer t.job.worker.mu.Unlock()
	return t.open == 0 && len(t.settled) == 0
}

func (t *spoutTask) full() bool {
	return t.pending.tuples >= cmp.Or(t.job.topology.MaxPending, defaultMaxPending) || t.pending.bytes >= maxPendingBytes ||
		t.window.shut(t.job)
}
