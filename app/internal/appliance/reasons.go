package appliance

import (
	"fmt"
	"slices"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// reason says why a node is busy or idle, to the operator and to the node's owner.
func reason(cluster roster, n api.Node, here hub.Node) string {
	switch {
	case n.State == api.NodeLost:
		return "Its connection was lost. It comes back by itself when it can."
	case !n.Approved:
		return "It waits for the operator's approval."
	case n.Paused:
		return "The operator has paused it."
	case here.Resting != "":
		return fmt.Sprintf("It has paused: %s.", here.Resting)
	case here.Starting:
		return "It is starting, and being tried on a sample."
	case n.Suspect:
		return "It has stopped answering, so its work has moved."
	case len(cluster.all) == 0:
		return "The cluster has no camera or job yet."
	case cluster.isWorking(n):
		return whyBusy(cluster, here)
	case n.State == api.NodeBusy:
		return whyUnused(cluster, n)
	case cluster.Size == nimbus.AutoSize:
		return "Other nodes carry the load, so it saves power until its turn."
	default:
		return fmt.Sprintf("The cluster is set to %s.", counted(cluster.Size, "node"))
	}
}

func whyBusy(cluster roster, here hub.Node) string {
	switch {
	case cluster.Size != nimbus.AutoSize:
		return "It is within the cluster's size."
	case here.OnBattery():
		return "It is its turn: its battery is among the fullest."
	default:
		return "It is on mains power, which is used first."
	}
}

func whyUnused(cluster roster, n api.Node) string {
	live := slices.DeleteFunc(slices.Clone(cluster.all), func(t *nimbus.TopologyView) bool { return !t.Batch && t.Load.Rate == 0 })
	if len(live) == 0 {
		return "No camera is live."
	}
	if live = slices.DeleteFunc(live, func(t *nimbus.TopologyView) bool { return t.Private && !n.Trusted }); len(live) == 0 {
		return "The video is private, and the operator has not marked this node as trusted."
	}
	member := cluster.Node(n.ID)
	if live = slices.DeleteFunc(live, func(t *nimbus.TopologyView) bool { return !member.Decodes(t.Load.Codec) }); len(live) == 0 {
		return "It cannot decode the video that the cameras send."
	}
	// A node is given work only if it would leave time for another try.
	if !slices.ContainsFunc(live, func(t *nimbus.TopologyView) bool { return member.Speed == 0 || member.Speed >= 2*t.Load.Slowest }) {
		return "It is too slow for the cameras' deadlines, so it gets work only when the others are full."
	}
	return "It is ready, and waits for its turn."
}
