package pipeline

import (
	"fmt"
	"time"
)

// boltTask is one bolt on one executor.
type boltTask struct {
	executor  *executor
	job       *Job
	component int
	counters  *counters
	// users is true for a user's own code, which sees no groups and rests after a failure.
	users     bool
	restUntil time.Duration
	// bolt is nil until the first tuple, and after a failure.
	bolt   Bolt
	groups map[uint64]*openGroup
	// held maps each tuple that the bolt holds to its tree.
	held map[Anchor]uint64

	// These are used again by each call.
	call   call
	out    Output
	routes []route
}

// openGroup is a group that a task has begun, and the groups that it has begun downstream for it.
type openGroup struct {
	edge    *edge
	anchor  uint64
	routes  []route
	touched time.Duration
}

func newBoltTask(e *executor, job *Job, component int) *boltTask {
	t := &boltTask{
		executor: e, job: job, component: component, users: job.topology.Components[component].IsUsers(),
		counters: job.ledger.countersFor(job, component, e.slot), groups: map[uint64]*openGroup{}, held: map[Anchor]uint64{},
	}
	t.out.Sink = &t.call
	return t
}

func (t *boltTask) execute(d delivery) {
	start := clock()
	if t.users {
		if d.group = 0; d.mark != Data {
			return
		}
	}
	group := t.groups[d.group]
	if start < t.restUntil || d.group != 0 && group == nil && !d.opens {
		t.job.drop(d)
		return
	}
	if d.group != 0 {
		if group == nil {
			group = &openGroup{edge: d.edge, anchor: d.anchor}
			t.groups[d.group] = group
		}
		group.touched = start
	}

	t.call = call{task: t, anchor: d.anchor, group: group, muted: d.mark == Abort}
	err := guard(func() error { return t.run(d) })
	took := clock() - start - t.call.downstream
	t.counters.busy.Add(uint64(took))
	switch {
	case err != nil:
		t.restart(err, took)
	case d.mark == Data:
		t.counters.received[d.edge.index].Add(1)
		t.counters.bytes[d.edge.index].Add(uint64(d.size))
	case d.mark == End:
		delete(t.groups, d.group)
		for i := range group.routes {
			_ = t.forward(group.routes[i].next(t.job, d.anchor, End, nil)) // A mark has no payload to refuse.
		}
	case d.mark == Abort:
		delete(t.groups, d.group)
		t.job.abort(d.anchor, group.routes)
	}
}

func (t *boltTask) run(d delivery) (err error) {
	if t.bolt == nil {
		bolt, err := t.makeBolt()
		if err != nil {
			return err
		}
		t.bolt = bolt
	}
	if d.edge.isControl() {
		err = control(t.bolt, d, &t.out)
	} else {
		err = t.bolt.Execute(Tuple{
			Component: d.edge.From, Stream: d.edge.Stream, Worker: d.from,
			Anchor: d.anchor, Group: d.group, Mark: d.mark, Key: d.key, Payload: d.payload,
		}, &t.out)
	}
	if err != nil {
		return err
	}
	return t.call.err
}

func (t *boltTask) makeBolt() (Bolt, error) {
	component := t.job.topology.Components[t.component]
	factory := t.job.worker.bolts[component.Kind]
	if component.Home {
		factory = t.job.homeBolts[component.Kind]
	} else if t.users && t.job.download != nil {
		factory = t.job.download.bolt
	}
	if factory == nil {
		return nil, fmt.Errorf("kind %q is not registered on this worker", component.Kind)
	}
	return factory(t.job.task(t.component, t.executor.slot))
}

// forward calls a task on the same executor directly, so that large payloads never wait in a queue.
func (t *boltTask) forward(d delivery) error {
	if t.job.worker.name == d.slot.Worker && t.job.executorFor(d) == t.executor {
		start := clock()
		t.executor.execute(d)
		t.call.downstream += clock() - start
		return nil
	}
	t.executor.change(d.anchor).add(d)
	return t.job.send(d)
}

func (t *boltTask) restart(cause error, took time.Duration) {
	t.counters.failures.Add(1)
	name := t.job.topology.Components[t.component].Name
	t.job.fail(t.call.anchor, &TaskError{Component: name, Worker: t.job.worker.name, Message: cause.Error()})
	for _, group := range t.groups {
		t.job.fail(group.anchor, ErrDropped)
		t.job.abort(group.anchor, group.routes)
	}
	t.close()
	if t.users {
		// Code that loops until it is stopped then takes a tenth of an executor that it shares with others.
		const restPerFailedSecond = 9
		t.restUntil = clock() + restPerFailedSecond*took
	}
}

// expireGroups forgets groups whose closing mark was lost with a worker upstream.
func (t *boltTask) expireGroups() {
	timeout := t.job.topology.Timeout
	for key, group := range t.groups {
		if timeout > 0 && clock()-group.touched > 2*timeout {
			t.execute(delivery{job: t.job, edge: group.edge, anchor: group.anchor, group: key, mark: Abort})
		}
	}
}

func (t *boltTask) close() {
	for _, anchor := range t.held {
		t.job.fail(anchor, ErrDropped)
	}
	closeComponent(t.bolt)
	t.bolt = nil
	clear(t.groups)
	clear(t.held)
}
