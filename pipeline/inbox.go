package pipeline

import (
	"slices"
	"sync"
)

// Flow control keeps queues far below these bounds, unless a bolt turns one tuple into a flood.
const (
	maxQueuedTuples = 1 << 18
	maxQueuedBytes  = 256 << 20
)

// inbox is an executor's bounded queue. Tuples that have deadlines are kept in their order.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond
	queue   []delivery
	head    int
	bytes   int
	sweep   bool
	closed  bool
}

func newInbox() *inbox {
	in := &inbox{}
	in.changed.L = &in.mu
	return in
}

// push reports whether there was room.
func (in *inbox) push(d delivery) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if d.mark == Abort {
		in.purge(d.group)
	} else if len(in.queue)-in.head >= maxQueuedTuples || in.bytes+d.size > maxQueuedBytes {
		return false
	}
	if in.closed {
		return false
	}
	if in.head > len(in.queue)/2 {
		in.queue, in.head = slices.Delete(in.queue, 0, in.head), 0
	}
	at := len(in.queue)
	for at > in.head && d.overtakes(in.queue[at-1]) {
		at--
	}
	in.queue = slices.Insert(in.queue, at, d)
	in.bytes += d.size
	in.changed.Signal()
	return true
}

// overtakes reports whether a tuple goes before one that came earlier. A group keeps its order.
func (d delivery) overtakes(earlier delivery) bool {
	return d.due != 0 && d.due < earlier.due && d.group != earlier.group
}

// purge spares a slow executor the backlog of a group that has been given up.
func (in *inbox) purge(group uint64) {
	kept := slices.DeleteFunc(in.queue[in.head:], func(d delivery) bool {
		if d.group != group {
			return false
		}
		in.bytes -= d.size
		release(d.payload)
		return true
	})
	in.queue = in.queue[:in.head+len(kept)]
}

// pop waits for a tuple or a request to sweep. ok is false once the inbox is closed and empty.
func (in *inbox) pop() (d delivery, sweep, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.head == len(in.queue) && !in.sweep {
		if in.closed {
			return delivery{}, false, false
		}
		in.changed.Wait()
	}
	if in.sweep {
		in.sweep = false
		return delivery{}, true, true
	}
	d, in.queue[in.head] = in.queue[in.head], delivery{}
	in.head++
	in.bytes -= d.size
	return d, false, true
}

func (in *inbox) requestSweep() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.sweep = true
	in.changed.Signal()
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.changed.Signal()
}
