package pipeline

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// record is what a home has learned about a worker, over all its links. worker.mu guards it.
type record struct {
	schedule.Node
	executors map[int]*executorRecord
}

// executorRecord holds the clock when an executor was last given a tree, and when it last finished a tuple.
type executorRecord struct{ used, moved time.Duration }

func (w *Worker) record(worker string) *record {
	if w.records[worker] == nil {
		w.records[worker] = &record{executors: map[int]*executorRecord{}}
	}
	return w.records[worker]
}

func (r *record) executor(index int) *executorRecord {
	if r.executors[index] == nil {
		r.executors[index] = &executorRecord{}
	}
	return r.executors[index]
}

// Speed is that of one of a worker's executors, in the units of package schedule.
func (w *Worker) Speed(worker string) float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if record := w.records[worker]; record != nil {
		return record.Speed(clock())
	}
	return 0
}

// survey describes some slots to the scheduler, with the trees of all this home's topologies but one.
func (w *Worker) survey(slots []Slot, except *tree) []schedule.Executor {
	now := clock()
	executors, bySlot := make([]schedule.Executor, len(slots)), make(map[Slot]*schedule.Executor, len(slots))
	for i, slot := range slots {
		record := w.record(slot.Worker)
		executors[i] = schedule.Executor{Speed: record.Speed(now), Risk: record.Risk(now), LastUsed: record.executor(slot.Executor).used}
		if peer := w.peers[slot.Worker]; peer != nil {
			executors[i].Link = peer.roundTrip
		}
		bySlot[slot] = &executors[i]
	}
	for job := range w.jobs {
		for _, tree := range job.trees {
			for _, way := range tree.routes {
				if executor := bySlot[way.slot]; executor != nil && tree != except && tree.class != Untimed {
					executor.Add(tree.claim())
				}
			}
		}
	}
	return executors
}

// observe learns from a scheduled tree's progress.
func (w *Worker) observe(t *tree, complete bool) {
	slot := t.routes[0].slot
	record := w.record(slot.Worker)
	record.executor(slot.Executor).moved = t.moved
	// Under an overload it may be long before a new spout's first group is complete.
	const enoughAtFirst = 8
	if done := t.emitted - t.tuples; complete || !t.spout.source.Measured() && done >= enoughAtFirst {
		t.spout.source.Learn(&record.Node, t.busy/time.Duration(max(done, 1)), t.moved)
	}
}

func (t *tree) claim() schedule.Claim {
	claim := schedule.Claim{Cost: t.spout.source.Cost(), Queued: max(t.tuples, 0), Rate: t.work.Rate(), Background: t.class == Background}
	if !t.sealed {
		claim.Unsent = max(t.work.Tuples-t.emitted, 1)
	}
	return claim
}

func (w *Worker) attempt(t *tree) schedule.Attempt {
	slot := t.routes[0].slot
	attempt := schedule.Attempt{Executor: w.survey([]Slot{slot}, t)[0], Done: max(t.emitted-t.tuples, 0), Busy: t.busy}
	if t.tuples > 0 {
		attempt.Silence = clock() - max(t.moved, w.record(slot.Worker).executor(slot.Executor).moved)
	}
	return attempt
}

// Demand is what the job's live spouts ask of its workers. It is zero while they have nothing to emit.
func (j *Job) Demand() (total schedule.Demand) {
	j.worker.mu.Lock()
	defer j.worker.mu.Unlock()
	for _, spout := range j.spouts {
		demand := spout.source.Demand(clock())
		total = schedule.Demand{
			Rate: total.Rate + demand.Rate, Slowest: max(total.Slowest, demand.Slowest),
			Strained: total.Strained || demand.Strained, Shedding: total.Shedding || demand.Shedding,
			Shed: max(total.Shed, demand.Shed),
		}
	}
	return total
}
