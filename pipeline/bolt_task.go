package pipeline

import (
	"fmt"
	"slices"
	"time"
)

// boltTask is one bolt on one executor.
type boltTask struct {
	executor  *executor
	job       *Job
	component int
	counters  *counters
	// bolt is nil until the first tuple, and after a failure.
	bolt   Bolt
	groups map[uint64]*openGroup
	out    Output
}

// openGroup is a group that a task has begun, and the groups that it has begun downstream for it.
type openGroup struct {
	edge    *edge
	anchor  uint64
	routes  []route
	touched time.Duration
}

// Output is where a bolt emits. It is valid during one call of Execute.
type Output struct {
	task   *boltTask
	anchor uint64
	group  *openGroup
	muted  bool
	// downstream is the time spent in tasks that were called directly.
	downstream time.Duration
	err        error
}

func newBoltTask(e *executor, job *Job, component int) *boltTask {
	return &boltTask{
		executor: e, job: job, component: component, groups: map[uint64]*openGroup{},
		counters: job.ledger.countersFor(job, component, e.slot),
	}
}

func (t *boltTask) execute(d delivery) {
	start := clock()
	group := t.groups[d.group]
	if d.group != 0 {
		if group == nil && !d.opens {
			t.job.drop(d)
			return
		}
		if group == nil {
			group = &openGroup{edge: d.edge, anchor: d.anchor}
			t.groups[d.group] = group
		}
		group.touched = start
	}

	t.out = Output{task: t, anchor: d.anchor, group: group, muted: d.mark == Abort}
	err := guard(func() error { return t.call(d) })
	t.counters.busy.Add(uint64(clock() - start - t.out.downstream))
	switch {
	case err != nil:
		t.restart(d.anchor, err)
	case d.mark == Data:
		t.counters.received[d.edge.index].Add(1)
		t.counters.bytes[d.edge.index].Add(uint64(d.size))
	case d.mark == End:
		delete(t.groups, d.group)
		for i := range group.routes {
			_ = t.forward(&group.routes[i], d.anchor, End, nil) // A mark has no payload to refuse.
		}
	case d.mark == Abort:
		delete(t.groups, d.group)
		t.job.abort(d.anchor, group.routes)
	}
}

func (t *boltTask) call(d delivery) error {
	if t.bolt == nil {
		component := t.job.topology.Components[t.component]
		factory := t.job.worker.bolts[component.Kind]
		if component.Home {
			factory = t.job.homeBolts[component.Kind]
		}
		if factory == nil {
			return fmt.Errorf("kind %q is not registered on this worker", component.Kind)
		}
		bolt, err := factory(t.job.task(t.component, t.executor.slot))
		if err != nil {
			return err
		}
		t.bolt = bolt
	}
	tuple := Tuple{
		Component: d.edge.From, Stream: d.edge.Stream, Worker: d.from,
		Anchor: d.anchor, Group: d.group, Mark: d.mark, Payload: d.payload,
	}
	if err := t.bolt.Execute(tuple, &t.out); err != nil {
		return err
	}
	return t.out.err
}

// Emit sends a payload on the default stream, anchored to the tuple in hand.
// If it cannot be sent, the tuple fails when Execute returns.
func (o *Output) Emit(payload any) {
	defer release(payload)
	if o.muted {
		return
	}
	t := o.task
	t.counters.emitted.Add(1)
	for _, e := range t.job.edges {
		if e.from != t.component || e.Stream != DefaultStream {
			continue
		}
		way, ok := o.route(e)
		if !ok {
			t.job.fail(o.anchor, ErrDropped)
			continue
		}
		retain(payload)
		if err := t.forward(way, o.anchor, Data, payload); err != nil {
			o.err = err
		}
	}
}

// route chooses a task for each loose tuple, and once for a whole group.
func (o *Output) route(e *edge) (*route, bool) {
	if o.group != nil {
		if i := slices.IndexFunc(o.group.routes, func(r route) bool { return r.edge == e }); i >= 0 {
			return &o.group.routes[i], true
		}
	}
	slot, ok := o.task.job.chooseHealthy(e, o.task.executor.slot)
	if !ok || o.group == nil {
		return &route{edge: e, slot: slot}, ok
	}
	o.group.routes = append(o.group.routes, route{edge: e, slot: slot, group: newID()})
	return &o.group.routes[len(o.group.routes)-1], true
}

// forward calls a task on the same executor directly, so that large payloads never wait in a queue.
func (t *boltTask) forward(way *route, anchor uint64, mark Mark, payload any) error {
	d := way.next(t.job, anchor, mark, payload)
	if t.job.worker.name == d.slot.Worker && t.job.executorFor(d) == t.executor {
		start := clock()
		t.executor.execute(d)
		t.out.downstream += clock() - start
		return nil
	}
	t.executor.progress.add(d)
	return t.job.send(d)
}

func (t *boltTask) restart(anchor uint64, cause error) {
	t.counters.failures.Add(1)
	name := t.job.topology.Components[t.component].Name
	t.job.fail(anchor, &TaskError{Component: name, Worker: t.job.worker.name, Message: cause.Error()})
	for _, group := range t.groups {
		t.job.fail(group.anchor, ErrDropped)
		t.job.abort(group.anchor, group.routes)
	}
	t.close()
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
	closeComponent(t.bolt)
	t.bolt = nil
	clear(t.groups)
}
