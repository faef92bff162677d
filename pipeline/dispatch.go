package pipeline

import (
	"slices"
	"time"
)

// GroupOptions narrow the choice of task for a group.
type GroupOptions struct {
	// Within, if set, passes over tasks that could not finish their backlog and this group in that time,
	// going by measured busy time and the number of Tuples that the group is expected to have.
	Within time.Duration
	Tuples int
	// Avoid names a worker to use only if no other will do.
	Avoid string
	// Alone waits for a worker with no other work, and keeps it so until the group is settled.
	// If that worker crashes, the group is to blame.
	Alone bool
}

const (
	// drainLease holds new work off a worker between one attempt to open a group alone and the next.
	drainLease = 3 * idleSpoutInterval
	// turnKept is how long a spout that was refused keeps its place without asking again.
	turnKept = 10 * time.Second
	forever  = 1 << 62
)

// plant chooses a task on each edge from the spout, and starts a tree.
func (t *spoutTask) plant(id any, options GroupOptions) (*tree, error) {
	job := t.job
	job.worker.mu.Lock()
	defer job.worker.mu.Unlock()
	planted := &tree{spout: t, anchor: newID(), id: id}
	for _, e := range job.edges {
		if e.from != t.component || e.Stream != DefaultStream {
			continue
		}
		slot, err := t.dispatch(e, options)
		if err != nil {
			return nil, err
		}
		planted.routes = append(planted.routes, route{edge: e, slot: slot})
		if peer := job.worker.peers[slot.Worker]; peer != nil {
			planted.peers = append(planted.peers, peer)
		}
	}
	if options.Alone && len(planted.peers) > 0 {
		planted.alone = planted.peers[0]
		planted.alone.reservedUntil = time.Now().Add(forever)
	}
	job.trees[planted.anchor] = planted
	t.open++
	return planted, nil
}

func (t *spoutTask) dispatch(e *edge, options GroupOptions) (Slot, error) {
	job := t.job
	if options.Alone {
		return job.idleSlot(e)
	}
	usable := job.healthy
	if options.Within > 0 {
		usable = t.inTime(e, options)
	}
	slot, ok := job.choose(e, t.slot(), func(s Slot) bool { return s.Worker != options.Avoid && usable(s) })
	if !ok {
		slot, ok = job.choose(e, t.slot(), usable)
	}
	switch {
	case ok:
		t.admitted, t.refused = clock(), 0
		return slot, nil
	case slices.ContainsFunc(job.slots(e.to), job.healthy):
		t.refused, t.wanted = clock(), time.Duration(options.Tuples)*t.cost
		return Slot{}, ErrOverloaded
	default:
		return Slot{}, ErrNoTask
	}
}

// inTime picks the tasks that could finish a group within its time. Room is left for the spouts that were
// refused and have waited longer than this one, so that under overload they all take turns.
func (t *spoutTask) inTime(e *edge, options GroupOptions) func(Slot) bool {
	backlog, owed := t.job.worker.backlog(), map[Slot]time.Duration{}
	for job := range t.job.worker.jobs {
		for _, other := range job.spouts {
			if other.refused == 0 || other.admitted >= t.admitted || clock()-other.refused > turnKept {
				continue
			}
			for _, slot := range t.job.slots(e.to) {
				if job.assignment.Load().uses(slot.Worker) {
					owed[slot] += other.wanted / time.Duration(len(t.job.slots(e.to)))
				}
			}
		}
	}
	own := time.Duration(options.Tuples) * t.cost
	return func(s Slot) bool {
		// An idle task always gets the group, or a cost that was once too high would never be measured again.
		return t.job.healthy(s) && (backlog[s] == 0 || backlog[s]+owed[s]+own <= options.Within)
	}
}

// backlog is the work that each slot has yet to do for this home, over all its topologies.
func (w *Worker) backlog() map[Slot]time.Duration {
	backlog := map[Slot]time.Duration{}
	for job := range w.jobs {
		for _, tree := range job.trees {
			for _, way := range tree.routes {
				backlog[way.slot] += time.Duration(max(tree.tuples, 0)) * tree.spout.cost
			}
		}
	}
	return backlog
}

// idleSlot finds a task whose worker has no tree at all. Failing that, it lets the least busy one drain.
func (j *Job) idleSlot(e *edge) (Slot, error) {
	trees := map[*Peer]int{}
	for job := range j.worker.jobs {
		for _, tree := range job.trees {
			for _, peer := range tree.peers {
				trees[peer]++
			}
		}
	}
	var leastBusy *Peer
	slot, ok := e.deal(j.slots(e.to), func(s Slot) bool {
		peer := j.worker.peers[s.Worker]
		if peer == nil || peer.suspect {
			return s.Worker == j.homeName
		}
		if leastBusy == nil || trees[peer] < trees[leastBusy] {
			leastBusy = peer
		}
		return trees[peer] == 0
	})
	if ok {
		return slot, nil
	}
	if lease := time.Now().Add(drainLease); leastBusy != nil && leastBusy.reservedUntil.Before(lease) {
		leastBusy.reservedUntil = lease
	}
	return Slot{}, ErrNoTask
}
