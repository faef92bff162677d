package pipeline

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// TaskStats counts what one task has done. Marks are not counted as tuples.
type TaskStats struct {
	Component string `json:"component"`
	Slot      Slot   `json:"slot"`
	// Received counts the tuples that it processed, by [Input.Source].
	Received map[string]uint64 `json:"received,omitempty"`
	// Bytes is their size.
	Bytes    map[string]uint64 `json:"bytes,omitempty"`
	Emitted  uint64            `json:"emitted,omitempty"`
	Failures uint64            `json:"failures,omitempty"`
	Busy     time.Duration     `json:"busy,omitempty"`
	// A spout counts its trees, and the time from the start of those that were acknowledged to their end.
	Acked, Failed uint64        `json:"-"`
	Waited        time.Duration `json:"-"`
}

// Stats returns the totals of every task that the job has had, on any worker. Those of other workers
// lag by a heartbeat.
func (j *Job) Stats() []TaskStats {
	return j.ledger.read(j, (*atomic.Uint64).Load)
}

type counters struct {
	// These two are indexed by edge.
	received, bytes         []atomic.Uint64
	emitted, failures, busy atomic.Uint64
	acked, failed, waited   atomic.Uint64
}

// ledger holds a job's counters. A home keeps totals; other workers keep what they have yet to report.
type ledger struct {
	mu    sync.Mutex
	tasks map[taskID]*counters
}

type taskID struct {
	component int
	slot      Slot
}

func (l *ledger) countersFor(job *Job, component int, slot Slot) *counters {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tasks == nil {
		l.tasks = map[taskID]*counters{}
	}
	id := taskID{component, slot}
	if l.tasks[id] == nil {
		l.tasks[id] = &counters{received: make([]atomic.Uint64, len(job.edges)), bytes: make([]atomic.Uint64, len(job.edges))}
	}
	return l.tasks[id]
}

func (l *ledger) read(job *Job, value func(*atomic.Uint64) uint64) []TaskStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]TaskStats, 0, len(l.tasks))
	for id, c := range l.tasks {
		stats := TaskStats{
			Component: job.topology.Components[id.component].Name, Slot: id.slot,
			Received: map[string]uint64{}, Bytes: map[string]uint64{},
			Emitted: value(&c.emitted), Failures: value(&c.failures), Busy: time.Duration(value(&c.busy)),
			Acked: value(&c.acked), Failed: value(&c.failed), Waited: time.Duration(value(&c.waited)),
		}
		for _, e := range job.edges {
			if e.to == id.component && !e.isControl() {
				stats.Received[e.Source()] += value(&c.received[e.index])
				stats.Bytes[e.Source()] += value(&c.bytes[e.index])
			}
		}
		all = append(all, stats)
	}
	return all
}

// take returns what has been counted since the last take, for the tasks that have done anything.
func (l *ledger) take(job *Job) []TaskStats {
	taken := l.read(job, func(counter *atomic.Uint64) uint64 { return counter.Swap(0) })
	return slices.DeleteFunc(taken, func(task TaskStats) bool {
		var received uint64
		for _, tuples := range task.Received {
			received += tuples
		}
		return task.Busy == 0 && received+task.Emitted+task.Failures == 0
	})
}

// add counts what another worker took.
func (l *ledger) add(job *Job, stats TaskStats) {
	component := job.topology.index(stats.Component)
	if component < 0 {
		return
	}
	c := l.countersFor(job, component, stats.Slot)
	c.emitted.Add(stats.Emitted)
	c.failures.Add(stats.Failures)
	c.busy.Add(uint64(stats.Busy))
	for _, e := range job.edges {
		if e.to == component {
			c.received[e.index].Add(stats.Received[e.Source()])
			c.bytes[e.index].Add(stats.Bytes[e.Source()])
			delete(stats.Received, e.Source())
			delete(stats.Bytes, e.Source())
		}
	}
}
