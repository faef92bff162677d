package pipeline

// SpoutOutput is where a spout emits. Only Wake may be called from another goroutine.
type SpoutOutput struct {
	task    *spoutTask
	wake    chan struct{}
	emitted bool
}

// Group is a run of tuples that go to one task, in order, and are acknowledged or failed as one.
type Group struct {
	out  *SpoutOutput
	tree *tree
}

// Wake has the spout called soon.
func (o *SpoutOutput) Wake() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// Paused reports whether the topology is paused.
func (o *SpoutOutput) Paused() bool { return o.task.job.assignment.Load().Paused }

// Emit sends a payload on the default stream. Unless it returns an error, Ack or Fail follows with the id.
func (o *SpoutOutput) Emit(id, payload any) error {
	tree, err := o.task.plant(id, GroupOptions{})
	if err != nil {
		release(payload)
		return err
	}
	o.emit(tree, Data, payload, true)
	return nil
}

// Open starts a group on the default stream. Unless it returns [ErrNoTask] or [ErrOverloaded],
// Fail may follow with the id at any time, and Ack after the group's End.
func (o *SpoutOutput) Open(id any, options GroupOptions) (*Group, error) {
	tree, err := o.task.plant(id, options)
	if err != nil {
		return nil, err
	}
	for i := range tree.routes {
		tree.routes[i].group = newID()
	}
	return &Group{o, tree}, nil
}

// Notify sends a payload on a named stream with no anchor: if it is lost, nobody is told.
// Between home components nothing is lost, and tuples keep their order.
func (o *SpoutOutput) Notify(stream string, payload any) {
	defer release(payload)
	job := o.task.job
	for _, e := range job.edges {
		if e.from != o.task.component || e.Stream != stream {
			continue
		}
		job.worker.mu.Lock()
		slot, ok := job.choose(e, o.task.slot(), job.healthy)
		job.worker.mu.Unlock()
		if ok {
			o.send((&route{edge: e, slot: slot}).next(job, 0, Data, payload))
		}
	}
}

// emit adds a tuple on each of a tree's routes. A tree that has already failed takes no more.
func (o *SpoutOutput) emit(t *tree, mark Mark, payload any, seal bool) {
	defer release(payload)
	job := o.task.job
	o.emitted = true
	deliveries := make([]delivery, 0, 2)

	job.worker.mu.Lock()
	if job.trees[t.anchor] == t {
		if t.xor == 0 {
			t.moved = clock()
		}
		for i := range t.routes {
			d := t.routes[i].next(job, t.anchor, mark, payload)
			t.add(d)
			o.task.pending.add(d)
			deliveries = append(deliveries, d)
		}
		if t.sealed = seal; seal && len(t.routes) == 0 {
			job.settle(t, nil)
		}
		if mark == Data {
			t.emitted++
			o.task.counters.emitted.Add(1)
		}
	}
	job.worker.mu.Unlock()

	for _, d := range deliveries {
		o.send(d)
	}
}

func (o *SpoutOutput) send(d delivery) {
	retain(d.payload)
	if err := d.job.send(d); err != nil {
		d.job.fail(d.anchor, &TaskError{Component: d.edge.From, Worker: d.from, Message: err.Error()})
	}
}

// Emit sends the group's next payload.
func (g *Group) Emit(payload any) { g.out.emit(g.tree, Data, payload, false) }

// End closes the group.
func (g *Group) End() { g.out.emit(g.tree, End, nil, true) }

// Abort gives the group up. An Ack or Fail that was already on its way may still arrive.
func (g *Group) Abort() {
	job := g.out.task.job
	job.worker.mu.Lock()
	open := job.trees[g.tree.anchor] == g.tree
	if open {
		job.forget(g.tree)
	}
	job.worker.mu.Unlock()
	if open {
		g.out.task.abort(g.tree)
	}
}

// Pending counts the group's tuples, and those that came of them, that have yet to be processed.
func (g *Group) Pending() int {
	worker := g.out.task.job.worker
	worker.mu.Lock()
	defer worker.mu.Unlock()
	return max(g.tree.tuples, 0)
}
