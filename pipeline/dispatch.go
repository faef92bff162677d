package pipeline

import (
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// Class says how a group is scheduled.
type Class int

const (
	// Untimed groups follow their edge's grouping. Under [Deadline] they go to the task that has the fewest in hand.
	Untimed Class = iota
	// Live groups have deadlines, and are refused with [ErrOverloaded] if they would miss them.
	Live
	// Replay is a live group's later attempt, which is never refused for being late.
	Replay
	// Background groups get the time that live ones leave, and [ErrBusy] until a task has room. Their Work needs
	// only Tuples, and as its Deadline the laxity of the spout's whole job: the least goes first.
	Background
)

// GroupOptions narrow the choice of task for a group.
type GroupOptions struct {
	Class Class
	Work  schedule.Work
	// Priority weighs a live spout's share under overload.
	Priority int
	// Allows, if not nil, says which workers may have the group.
	Allows func(worker string) bool
	// Avoid names a worker to use only if no other will do.
	Avoid string
	// Alone waits for a worker with no other work, and keeps it so until the group is settled.
	// If that worker crashes, the group is to blame.
	Alone bool
}

const (
	// claimLasts is how long a spout that found no room keeps its place without asking again.
	claimLasts = 3 * idleSpoutInterval
	forever    = 1 << 62
)

// picker chooses among the tasks that are allowed, of which none may be healthy. It holds worker.mu.
type picker func(e *edge, slots []Slot) (Slot, error)

// plantGroup picks a task on each edge of the default stream, and starts a tree.
func (t *spoutTask) plantGroup(id any, options GroupOptions, pick picker) (*tree, error) {
	job := t.job
	planted := &tree{spout: t, id: id, class: options.Class, work: options.Work}
	if options.Class == Background {
		planted.due = forever
	}
	// The spout's own code is not called under the lock.
	choices := make([][]Slot, 0, 2)
	edges := t.defaultEdges()
	for _, e := range edges {
		slots := job.slots(e.to)
		if options.Allows != nil {
			slots = slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return !options.Allows(s.Worker) })
		}
		choices = append(choices, slots)
	}

	w := job.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, e := range edges {
		slot, err := pick(e, choices[i])
		if err != nil {
			return nil, err
		}
		planted.routes = append(planted.routes, route{edge: e, slot: slot, group: newID()})
		w.record(slot.Worker).executor(slot.Executor).used = clock()
		if peer := w.peers[slot.Worker]; peer != nil {
			planted.peers = append(planted.peers, peer)
		}
	}
	if options.Alone && len(planted.peers) > 0 {
		planted.alone = planted.peers[0]
		planted.alone.reservedUntil = time.Now().Add(forever)
	}
	job.plant(planted)
	return planted, nil
}

func (t *spoutTask) defaultEdges() []*edge {
	return slices.DeleteFunc(slices.Clone(t.edges), func(e *edge) bool { return e.Stream != DefaultStream })
}

// dispatch is the [picker] for a group's only attempt.
func (t *spoutTask) dispatch(e *edge, slots []Slot, options GroupOptions) (Slot, error) {
	job := t.job
	if options.Alone {
		return job.idleSlot(e, slots)
	}
	slots = job.healthyOf(slots)
	if options.Avoid != "" && len(without(slots, options.Avoid)) > 0 {
		slots = without(slots, options.Avoid)
	}
	if options.Class == Live {
		t.source.Offer(options.Work, options.Priority, clock())
	}
	if len(slots) == 0 {
		return Slot{}, ErrNoTask
	}

	choose := schedule.InTurn
	if e.Grouping == Deadline {
		choose = schedule.ByDeadline
	}
	switch options.Class {
	case Live:
		chosen, verdict := t.source.Admit(job.worker.survey(slots, nil), t.rivals(), choose, clock())
		if verdict == schedule.Shed {
			return Slot{}, ErrOverloaded
		}
		return slots[chosen], nil
	case Replay:
		return slots[choose(&t.source, options.Work, job.worker.survey(slots, nil))], nil
	case Background:
		return t.backgroundSlot(slots, options.Work)
	default:
		if e.Grouping == Deadline {
			slots = job.leastBusy(slots)
		}
		slot, _ := e.choose(t.slot(), slots)
		return slot, nil
	}
}

// leastBusy keeps the tasks that have the fewest of the job's trees in hand.
func (j *Job) leastBusy(slots []Slot) []Slot {
	inHand := map[Slot]int{}
	for _, tree := range j.trees {
		for _, route := range tree.routes {
			inHand[route.slot]++
		}
	}
	least := inHand[slices.MinFunc(slots, func(a, b Slot) int { return inHand[a] - inHand[b] })]
	return slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return inHand[s] > least })
}

// backgroundSlot leaves alone the tasks that a spout with less laxity is waiting for.
func (t *spoutTask) backgroundSlot(slots []Slot, work schedule.Work) (Slot, error) {
	now := clock()
	t.claim = claim{slots: slots, latestStart: now + work.Deadline, until: now + claimLasts}
	free := slices.Clone(slots)
	for job := range t.job.worker.jobs {
		for _, other := range job.spouts {
			if other.claim.until > now && other.claim.latestStart < t.claim.latestStart {
				free = slices.DeleteFunc(free, func(s Slot) bool { return slices.Contains(other.claim.slots, s) })
			}
		}
	}
	if chosen := t.source.Background(work.Tuples, t.job.worker.survey(free, nil)); chosen != schedule.None {
		return free[chosen], nil
	}
	return Slot{}, ErrBusy
}

// claim is a background spout's place in the queue for some tasks.
type claim struct {
	slots              []Slot
	latestStart, until time.Duration
}

// hedge is the [picker] for a second attempt beside the first.
func (t *spoutTask) hedge(first *tree, slots []Slot, work schedule.Work) (Slot, error) {
	w := t.job.worker
	if first.forgotten {
		return Slot{}, ErrBusy
	}
	slots = without(t.job.healthyOf(slots), first.routes[0].slot.Worker)
	var chosen int
	if first.class == Background {
		chosen = t.source.Overtake(work.Tuples, w.attempt(first), w.survey(slots, nil))
	} else {
		chosen = t.source.Hedge(work, w.attempt(first), w.survey(slots, nil))
	}
	if chosen == schedule.None {
		return Slot{}, ErrBusy
	}
	return slots[chosen], nil
}

func without(slots []Slot, worker string) []Slot {
	return slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return s.Worker == worker })
}

// rivals returns the other spouts whose topologies share a worker with this one's.
func (t *spoutTask) rivals() (rivals []*schedule.Source) {
	for job := range t.job.worker.jobs {
		for _, other := range job.spouts {
			if other != t && job.sharesWorkerWith(t.job) {
				rivals = append(rivals, &other.source)
			}
		}
	}
	return rivals
}

// idleSlot finds a task whose worker has no tree at all. Failing that, it lets the least busy one drain.
func (j *Job) idleSlot(e *edge, slots []Slot) (Slot, error) {
	trees := map[*Peer]int{}
	for job := range j.worker.jobs {
		for _, tree := range job.trees {
			for _, peer := range tree.peers {
				trees[peer]++
			}
		}
	}
	var leastBusy *Peer
	idle := slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool {
		peer := j.worker.peers[s.Worker]
		if !peer.fit(false) {
			return s.Worker != j.homeName
		}
		if leastBusy == nil || trees[peer] < trees[leastBusy] {
			leastBusy = peer
		}
		return trees[peer] > 0
	})
	if slot, ok := e.deal(idle); ok {
		return slot, nil
	}
	if lease := time.Now().Add(claimLasts); leastBusy != nil && leastBusy.reservedUntil.Before(lease) {
		leastBusy.reservedUntil = lease
	}
	return Slot{}, ErrNoTask
}
