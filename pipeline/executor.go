package pipeline

import (
	"sync/atomic"
	"time"
)

// executor is one core's worth of work: a goroutine that runs many tasks, a tuple at a time.
type executor struct {
	slot  Slot
	inbox *inbox
	done  chan struct{}
	// tasks are made by their first tuple, and belong to the goroutine.
	tasks map[taskKey]*boltTask
	// changes gathers what the tuple in hand does to trees. The first is its own.
	changes []change

	// busySince is the clock when the tuple in hand was taken, and zero between tuples.
	busySince atomic.Int64
	// slowest is the longest that a recent tuple took.
	slowest atomic.Int64
}

type change struct {
	anchor uint64
	progress
}

// change returns the gathered change to a tree, which is valid until the next call.
func (e *executor) change(anchor uint64) *progress {
	for i := range e.changes {
		if e.changes[i].anchor == anchor {
			return &e.changes[i].progress
		}
	}
	e.changes = append(e.changes, change{anchor: anchor})
	return &e.changes[len(e.changes)-1].progress
}

type taskKey struct {
	job       *Job
	component int
}

// clockStart lies far before any reading, also of a test's virtual clock, so that zero can mean "never".
var clockStart = time.Now().Add(-50 * 365 * 24 * time.Hour)

// clock is monotonic, and cheaper than time.Now.
func clock() time.Duration { return time.Since(clockStart) }

func startExecutor(slot Slot) *executor {
	e := &executor{slot: slot, inbox: newInbox(), done: make(chan struct{}), tasks: map[taskKey]*boltTask{}}
	go e.run()
	return e
}

func (e *executor) run() {
	defer close(e.done)
	for {
		d, sweep, ok := e.inbox.pop()
		switch {
		case !ok:
			for _, task := range e.tasks {
				task.close()
			}
			return
		case sweep:
			e.sweep()
		default:
			e.process(d)
		}
	}
}

func (e *executor) process(d delivery) {
	start := clock()
	e.busySince.Store(int64(start))
	e.changes = append(e.changes[:0], change{d.anchor, progress{xor: d.id, tuples: -1, bytes: -d.weight()}})
	e.execute(d)
	busy := clock() - start
	e.changes[0].busy = busy
	e.busySince.Store(0)
	slowest := e.slowest.Load()
	e.slowest.Store(max(int64(busy), slowest-slowest/256))
	// A tuple that failed has already said so on the same ordered path, so this finds no tree.
	for _, change := range e.changes {
		if change.anchor != 0 && d.mark != Abort {
			d.job.acknowledge(change.anchor, change.progress)
		}
	}
}

// execute gives a tuple to its task, and releases the payload.
func (e *executor) execute(d delivery) {
	defer release(d.payload)
	if d.job.stopped.Load() {
		return
	}
	key := taskKey{d.job, d.edge.to}
	task := e.tasks[key]
	if task == nil {
		task = newBoltTask(e, d.job, d.edge.to)
		e.tasks[key] = task
	}
	task.execute(d)
}

func (e *executor) sweep() {
	for key, task := range e.tasks {
		task.expireGroups()
		if key.job.stopped.Load() || len(task.groups) == 0 && !key.job.assigned(key.component, e.slot) {
			task.close()
			delete(e.tasks, key)
		}
	}
}

// stalled reports whether the tuple in hand has taken too long. A slow node is given longer, since a rare tuple,
// such as a frame that is scanned at full resolution, takes several times as long as any of the others.
func (e *executor) stalled() bool {
	const rarely = 8
	since := time.Duration(e.busySince.Load())
	return since != 0 && clock()-since > max(suspectAfter, rarely*time.Duration(e.slowest.Load()))
}

func (e *executor) close() {
	e.inbox.close()
	<-e.done
}
