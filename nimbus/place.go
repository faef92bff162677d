package nimbus

import (
	"cmp"
	"slices"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// usualTasks is the most that a component gets unless it asks, or the cluster has executors to spare. More would
// make no camera faster, and every node that has a task is told of each change.
const usualTasks = 32

// placer puts tasks on the executors of the nodes that are given work.
type placer struct {
	// executors are in the order that a shuffle deals in, so that consecutive GOPs go to different nodes.
	executors  []*executor
	bySlot     map[pipeline.Slot]*executor
	topologies int
}

type executor struct {
	slot pipeline.Slot
	node *NodeView
	// tasks counts those of all topologies.
	tasks int
}

func newPlacer(nodes []*NodeView, placements map[string]Placement) *placer {
	p := &placer{bySlot: map[pipeline.Slot]*executor{}, topologies: len(placements)}
	for _, node := range nodes {
		for index := range node.Executors {
			e := &executor{slot: pipeline.Slot{Worker: node.ID, Executor: index}, node: node}
			p.executors, p.bySlot[e.slot] = append(p.executors, e), e
		}
	}
	slices.SortFunc(p.executors, func(a, b *executor) int {
		return cmp.Or(a.slot.Executor-b.slot.Executor, cmp.Compare(a.slot.Worker, b.slot.Worker))
	})
	for _, placement := range placements {
		for _, slots := range placement.Slots {
			p.count(slots, 1)
		}
	}
	return p
}

func (p *placer) count(slots []pipeline.Slot, change int) {
	for _, slot := range slots {
		if e := p.bySlot[slot]; e != nil {
			e.tasks += change
		}
	}
}

// place gives each component as many tasks as it asks for and there are executors.
func (p *placer) place(topology *TopologyView, before Placement, homeNode string) map[string][]pipeline.Slot {
	wish := wish{home: before.Home, inTopology: map[string]bool{}}
	for _, slots := range before.Slots {
		p.count(slots, -1)
		addWorkers(wish.inTopology, slots)
	}
	able := slices.DeleteFunc(slices.Clone(p.executors), func(e *executor) bool {
		return !e.node.canRun(before.Home, topology.Private, topology.Load.Codec)
	})
	usual := max(usualTasks, 2*len(able)/p.topologies+1)
	if topology.Batch {
		usual = len(able)
	}

	placed := map[string][]pipeline.Slot{}
	for _, component := range topology.Topology.Components {
		if component.Home {
			continue
		}
		if leader, together := component.Follows(); together {
			placed[component.Name] = placed[leader]
		} else {
			wish.had, wish.near = before.Slots[component.Name], map[string]bool{}
			if sender, known := topology.Load.Heaviest[component.Name]; known {
				senders, elsewhere := placed[sender]
				addWorkers(wish.near, senders)
				wish.near[homeNode] = wish.near[homeNode] || !elsewhere
			}
			placed[component.Name] = wish.choose(able, cmp.Or(component.Tasks, usual))
		}
		p.count(placed[component.Name], 1)
	}
	return placed
}

func addWorkers(workers map[string]bool, slots []pipeline.Slot) {
	for _, slot := range slots {
		workers[slot.Worker] = true
	}
}

// wish is what speaks for an executor, for one component.
type wish struct {
	home string
	had  []pipeline.Slot
	// near holds the nodes that most of the component's input comes from.
	inTopology, near map[string]bool
}

// choose takes the least loaded executors that work, counting one task fewer for those near the input. Among equals
// it keeps those it had, and then, as the thesis does after a failure, takes spare executors of nodes already in the
// topology before other nodes'.
func (w wish) choose(executors []*executor, most int) (slots []pipeline.Slot) {
	// Each rank is a number with the executor's place in its lowest bits, since numbers sort fastest.
	const placeBits = 24
	ranks := make([]int64, len(executors))
	for place, e := range executors {
		inTopology, near := w.inTopology[e.slot.Worker], w.near[e.slot.Worker]
		rank := unless(e.node.Links[w.home].Working)<<24 | (int64(e.tasks)+unless(near))<<3 |
			unless(near)<<2 | unless(inTopology && slices.Contains(w.had, e.slot))<<1 | unless(inTopology)
		ranks[place] = rank<<placeBits | int64(place)
	}
	slices.Sort(ranks)
	places := ranks[:min(most, len(ranks))]
	for i := range places {
		places[i] &= 1<<placeBits - 1
	}
	slices.Sort(places)
	for _, place := range places {
		slots = append(slots, executors[place].slot)
	}
	return slots
}

func unless(good bool) int64 {
	if good {
		return 0
	}
	return 1
}
