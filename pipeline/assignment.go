package pipeline

import (
	"hash/fnv"
	"slices"
)

// Slot is one executor of one worker. A component has at most one task in a slot.
type Slot struct {
	Worker   string `json:"worker"`
	Executor int    `json:"executor"`
}

// homeExecutor stands for the goroutine of its own that each home component has.
const homeExecutor = -1

// Assignment says where a topology's tasks live.
type Assignment struct {
	// Slots holds the tasks of each component that does not run at home.
	Slots map[string][]Slot `json:"slots"`
	// Paused holds the spouts back.
	Paused bool `json:"paused,omitempty"`
	// Trial lets the tasks run on workers that have not yet passed one. See [Worker.AttachUntried].
	Trial bool `json:"-"`
}

// Workers returns those that have any task.
func (a Assignment) Workers() map[string]bool {
	workers := map[string]bool{}
	for _, slots := range a.Slots {
		for _, slot := range slots {
			workers[slot.Worker] = true
		}
	}
	return workers
}

// only returns the assignment without the tasks of some workers.
func (a Assignment) only(kept func(worker string) bool) Assignment {
	all := a.Slots
	a.Slots = map[string][]Slot{}
	for component, slots := range all {
		a.Slots[component] = slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return !kept(s.Worker) })
	}
	return a
}

// plan is an assignment in the form that routing needs. It never changes.
type plan struct {
	Assignment
	// These are indexed by component.
	slots  [][]Slot
	hashes [][]uint64
	// complete says that every component has a task.
	complete bool
}

func (j *Job) newPlan(assignment Assignment) *plan {
	p := &plan{Assignment: assignment, complete: true}
	for _, component := range j.topology.Components {
		slots := assignment.Slots[component.Name]
		if component.Home {
			slots = []Slot{{j.homeName, homeExecutor}}
		}
		hashes := make([]uint64, len(slots))
		for i, slot := range slots {
			hashes[i] = mix(hash(slot.Worker) + uint64(slot.Executor))
		}
		p.slots, p.hashes, p.complete = append(p.slots, slots), append(p.hashes, hashes), p.complete && len(slots) > 0
	}
	return p
}

// owner gives a key to the task that scores highest for it: rendezvous hashing, which every worker reckons alike.
func (p *plan) owner(component int, key string) Slot {
	keyHash, winner, highest := hash(key), 0, uint64(0)
	for i, slotHash := range p.hashes[component] {
		if score := mix(keyHash ^ slotHash); score > highest {
			winner, highest = i, score
		}
	}
	return p.slots[component][winner]
}

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // A hash takes anything.
	return h.Sum64()
}

// mix is SplitMix64's finaliser, without which names that differ in one letter would score alike.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
