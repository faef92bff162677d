package nimbus

import (
	"cmp"
	"slices"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// placer puts tasks on the executors of the nodes that are given work.
type placer struct {
	nodes []*NodeView
	// load counts the tasks on each executor, over all topologies.
	load map[pipeline.Slot]int
}

func newPlacer(nodes []*NodeView, placements map[string]Placement) *placer {
	p := &placer{nodes: nodes, load: map[pipeline.Slot]int{}}
	for _, placement := range placements {
		for _, slots := range placement.Slots {
			p.count(slots, 1)
		}
	}
	return p
}

func (p *placer) count(slots []pipeline.Slot, change int) {
	for _, slot := range slots {
		p.load[slot] += change
	}
}

// place gives each component as many tasks as it asks for and there are executors.
func (p *placer) place(submission Submission, before Placement) map[string][]pipeline.Slot {
	inTopology := map[string]bool{}
	for _, slots := range before.Slots {
		p.count(slots, -1)
		for _, slot := range slots {
			inTopology[slot.Worker] = true
		}
	}
	placed := map[string][]pipeline.Slot{}
	nodes := slices.DeleteFunc(slices.Clone(p.nodes), func(node *NodeView) bool { return submission.Private && !node.Trusted })
	for _, component := range submission.Topology.Components {
		if component.Home {
			continue
		}
		if leader, together := component.Follows(); together {
			placed[component.Name] = placed[leader]
		} else {
			placed[component.Name] = p.choose(nodes, component.Tasks, before.Home, before.Slots[component.Name], inTopology)
		}
		p.count(placed[component.Name], 1)
	}
	return placed
}

// choose takes the least loaded executors that work. Among equals it keeps those it had, and then, as the
// thesis does after a failure, takes spare executors of nodes already in the topology before other nodes'.
func (p *placer) choose(nodes []*NodeView, most int, home string, had []pipeline.Slot, inTopology map[string]bool) []pipeline.Slot {
	var slots []pipeline.Slot
	working := map[string]bool{}
	for _, node := range nodes {
		if link, linked := node.Links[home]; linked {
			working[node.ID] = link.Working
			for executor := range node.Executors {
				slots = append(slots, pipeline.Slot{Worker: node.ID, Executor: executor})
			}
		}
	}
	if most > 0 && most < len(slots) {
		slices.SortStableFunc(slots, func(a, b pipeline.Slot) int {
			return cmp.Or(
				trueFirst(working[a.Worker], working[b.Worker]),
				p.load[a]-p.load[b],
				trueFirst(slices.Contains(had, a), slices.Contains(had, b)),
				trueFirst(inTopology[a.Worker], inTopology[b.Worker]),
			)
		})
		slots = slots[:most]
	}
	// A shuffle deals in this order, so that consecutive GOPs go to different nodes.
	slices.SortFunc(slots, func(a, b pipeline.Slot) int {
		return cmp.Or(a.Executor-b.Executor, cmp.Compare(a.Worker, b.Worker))
	})
	return slots
}
