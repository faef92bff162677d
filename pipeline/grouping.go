package pipeline

import "slices"

// Grouping decides which tasks of a bolt get a tuple.
type Grouping string

// Storm's groupings, and one more.
const (
	// Shuffle deals tuples to the tasks in turn, so that each gets an equal share.
	Shuffle Grouping = "shuffle"
	// LocalOrShuffle prefers a task on the sender's executor, then those on its worker, and else shuffles.
	LocalOrShuffle Grouping = "local-or-shuffle"
	// Fields sends tuples with the same [Message.Key] to the same task. When a task comes or goes,
	// only the keys that it gains or had change their place.
	Fields Grouping = "fields"
	// All sends each tuple to every task.
	All Grouping = "all"
	// Global sends every tuple to one task.
	Global Grouping = "global"
	// Direct sends each tuple to the task in its [Message.To].
	Direct Grouping = "direct"
	// None leaves the choice to the runtime, which makes it as for LocalOrShuffle.
	None Grouping = "none"
	// Deadline gives each of a spout's live groups to a task that will finish it in time, going by measured speeds,
	// links, queues and failures. Other tuples are shuffled.
	Deadline Grouping = "deadline"
)

var groupings = []Grouping{Shuffle, LocalOrShuffle, Fields, All, Global, Direct, None, Deadline}

// anyTask reports whether it does not matter which task gets a tuple, so that a whole group can go to one.
func (g Grouping) anyTask() bool {
	return g == Shuffle || g == LocalOrShuffle || g == None || g == Deadline
}

// appendRoutes adds the ways that a message takes along an edge, and reports whether there is any.
// At home it needs worker.mu.
func (j *Job) appendRoutes(routes []route, e *edge, sender Slot, message Message) (_ []route, ok bool) {
	plan := j.plan.Load()
	slots := plan.slots[e.to]
	if len(slots) == 0 && !e.Together {
		return routes, false
	}
	slot, ok := sender, true
	switch {
	case e.Together:
	case e.Grouping == Fields:
		slot = plan.owner(e.to, message.Key)
	case e.Grouping == Global:
		slot = plan.owner(e.to, "")
	case e.Grouping == Direct:
		slot, ok = message.To, slices.Contains(slots, message.To)
	case e.Grouping == All:
		for _, slot := range slots {
			routes = append(routes, route{edge: e, slot: slot})
		}
		return routes, true
	default:
		if slot, ok = e.choose(sender, slots); !j.healthy(slot) {
			slot, ok = e.choose(sender, j.healthyOf(slots))
		}
	}
	if !ok {
		return routes, false
	}
	return append(routes, route{edge: e, slot: slot}), true
}

// choose applies a grouping for which any task will do.
func (e *edge) choose(sender Slot, slots []Slot) (Slot, bool) {
	if e.Grouping == LocalOrShuffle || e.Grouping == None {
		if slices.Contains(slots, sender) {
			return sender, true
		}
		if slot, ok := e.deal(slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return s.Worker != sender.Worker })); ok {
			return slot, true
		}
	}
	return e.deal(slots)
}

// deal returns the next slot in turn.
func (e *edge) deal(slots []Slot) (Slot, bool) {
	if len(slots) == 0 {
		return Slot{}, false
	}
	return slots[e.turn.Add(1)%uint64(len(slots))], true
}

// targets lists, by stream, the tasks that a component may send to directly.
func (j *Job) targets(component int) (targets map[string][]Slot) {
	for _, e := range j.edges {
		if e.from == component && e.Grouping == Direct {
			if targets == nil {
				targets = map[string][]Slot{}
			}
			targets[e.Stream] = slices.Clone(j.slots(e.to))
		}
	}
	return targets
}
