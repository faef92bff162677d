package pipeline

// SpoutOutput is where a spout emits. Only Wake may be called from another goroutine.
type SpoutOutput struct {
	task    *spoutTask
	wake    chan struct{}
	emitted bool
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
	tree, err := o.task.plant(id, GroupOptions{}, func(e *edge, slots []Slot) (Slot, error) {
		return o.task.dispatch(e, slots, GroupOptions{})
	})
	if err != nil {
		release(payload)
		return err
	}
	o.emit(tree, Data, payload, true)
	return nil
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
		if slot, ok := job.chooseHealthy(e, o.task.slot()); ok {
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
			d.due = t.due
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
