package nimbus

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mobilestorm/mobilestorm/internal/order"
)

// Plan decides which of a cluster's nodes get work, and where each topology runs. It is a pure function,
// and changes as little as it can: planning again from its result comes to rest.
func Plan(appliances []Appliance, cluster *ClusterView) (busy []string, placements map[string]Placement) {
	sites, ownNodes := map[string]string{}, map[string]string{}
	for _, appliance := range appliances {
		sites[appliance.ID], ownNodes[appliance.ID] = appliance.Site, appliance.Node
	}
	placements = chooseHomes(appliances, sites, cluster.All())
	nodes := chooseNodes(cluster, sites, placements)

	placer := newPlacer(nodes, placements)
	for _, topology := range cluster.All() {
		placement := placements[topology.Name]
		placement.Slots = placer.place(topology, placement, ownNodes[placement.Home])
		placements[topology.Name] = placement
	}
	for _, node := range nodes {
		busy = append(busy, node.ID)
	}
	return busy, placements
}

// chooseHomes moves a movable topology whose home has died to the least loaded appliance of its site.
func chooseHomes(appliances []Appliance, sites map[string]string, topologies []*TopologyView) map[string]Placement {
	hosted := map[string]int{}
	for _, topology := range topologies {
		hosted[topology.Placement.Home]++
	}
	placements := map[string]Placement{}
	for _, topology := range topologies {
		placement := topology.Placement
		if site, alive := sites[placement.Home]; alive {
			placement.Site = site
		} else if topology.Movable {
			heirs := slices.DeleteFunc(slices.Clone(appliances), func(a Appliance) bool { return a.Site != placement.Site })
			if len(heirs) > 0 {
				placement.Home = slices.MinFunc(heirs, func(a, b Appliance) int { return hosted[a.ID] - hosted[b.ID] }).ID
				hosted[placement.Home]++
			}
		}
		placements[topology.Name] = placement
	}
	return placements
}

type candidate struct {
	*NodeView
	site             string
	working, wasBusy bool
	// turn is its place in the queue of its own site.
	turn int
}

// chooseNodes fills the cluster's size, in the order that the nodes joined.
// Sites that have topologies take turns, so that each gets its share.
func chooseNodes(cluster *ClusterView, sites map[string]string, placements map[string]Placement) []*NodeView {
	wasBusy, hasWork := map[string]bool{}, map[string]bool{}
	for _, id := range cluster.Busy {
		wasBusy[id] = true
	}
	for _, placement := range placements {
		hasWork[placement.Site] = true
	}
	var candidates []*candidate
	for _, node := range cluster.Nodes {
		if !node.MayWork() || len(node.Links) == 0 {
			continue
		}
		c := &candidate{NodeView: node, wasBusy: wasBusy[node.ID], site: sites[slices.Min(slices.Collect(maps.Keys(node.Links)))]}
		for _, link := range node.Links {
			c.working = c.working || link.Working
		}
		candidates = append(candidates, c)
	}

	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(order.TrueFirst(a.working, b.working), order.TrueFirst(a.wasBusy, b.wasBusy), b.Executors-a.Executors)
	})
	queued := map[string]int{}
	for _, c := range candidates {
		c.turn = queued[c.site]
		queued[c.site]++
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(order.TrueFirst(hasWork[a.site], hasWork[b.site]), order.TrueFirst(a.working, b.working), a.turn-b.turn)
	})

	if cluster.Size == AutoSize {
		candidates = packNodes(cluster, candidates, placements)
	} else if cluster.Size > 0 {
		candidates = candidates[:min(len(candidates), cluster.Size)]
	}
	chosen := map[*NodeView]bool{}
	for _, c := range candidates {
		chosen[c.NodeView] = true
	}
	return slices.DeleteFunc(slices.Clone(cluster.Nodes), func(node *NodeView) bool { return !chosen[node] })
}
