package pipeline

import "time"

// SpoutOutput is an [Emitter] that can also emit groups. Only Wake may be called from another goroutine.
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
func (o *SpoutOutput) Paused() bool { return o.task.job.plan.Load().Paused }

// Now is the time.
func (*SpoutOutput) Now() time.Time { return time.Now() }

// Targets lists, by stream, the tasks of the bolt that subscribes by [Direct].
func (o *SpoutOutput) Targets() map[string][]Slot { return o.task.job.targets(o.task.component) }

// Emit sends a payload on the default stream. Ack or Fail follows with the id.
func (o *SpoutOutput) Emit(id, payload any) { o.Send(id, Message{Payload: payload}) }

// Send is Emit for any message. Nothing follows one that is unanchored, but between home components
// nothing is lost, and tuples keep their order.
func (o *SpoutOutput) Send(id any, message Message) { o.sendAlong(o.task.edges, id, message) }

func (o *SpoutOutput) sendAlong(edges []*edge, id any, message Message) {
	task, job := o.task, o.task.job
	t := &tree{spout: task, id: id, key: message.Key}
	t.routes, t.peers = t.firstRoute[:0], t.firstPeer[:0]
	if job.topology.Code != "" {
		t.passage.window = &task.window
	}
	routed := true
	job.worker.mu.Lock()
	for _, e := range edges {
		if e.Stream == message.Stream {
			var ok bool
			t.routes, ok = job.appendRoutes(t.routes, e, task.slot(), message)
			routed = routed && ok
		}
	}
	// Only tuples with a tree hold a spout back, and a user's spout may never stop by itself.
	if t.silent = message.Unanchored; !t.silent || job.topology.Components[task.component].IsUsers() {
		if job.plant(t); !routed {
			job.settle(t, ErrNoTask)
		}
	}
	job.worker.mu.Unlock()
	o.emit(t, Data, message.Payload, true)
}

// emit adds a tuple on each of a tree's routes. A tree that has already failed takes no more.
func (o *SpoutOutput) emit(t *tree, mark Mark, payload any, seal bool) {
	defer release(payload)
	job := o.task.job
	o.emitted = true
	deliveries := make([]delivery, 0, 2)

	job.worker.mu.Lock()
	if !t.forgotten {
		if t.xor == 0 {
			t.moved = clock()
		}
		for i := range t.routes {
			d := t.routes[i].next(job, t.anchor, mark, payload)
			d.key, d.due = t.key, t.due
			deliveries = append(deliveries, d)
			if t.anchor != 0 {
				t.add(d)
				t.passage.note(d.weight(), t.bytes)
				o.task.pending.add(d)
			}
		}
		if t.sealed = seal; seal && len(t.routes) == 0 && t.anchor != 0 {
			job.settle(t, nil)
		}
		if mark == Data {
			t.emitted++
			o.task.counters.emitted.Add(1)
		}
	}
	job.worker.mu.Unlock()

	for _, d := range deliveries {
		retain(d.payload)
		if err := job.send(d); err != nil {
			job.fail(d.anchor, &TaskError{Component: d.edge.From, Worker: d.from, Message: err.Error()})
		}
	}
}
