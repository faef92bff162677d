package appliance

import (
	"cmp"
	"maps"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// roster is a cluster with what is worked out once for describing all of its nodes.
type roster struct {
	*nimbus.ClusterView
	connected map[string]hub.Node
	// busy holds the nodes that are given work, and runUsersCode those whose work is not counted in frames.
	busy, runUsersCode map[string]bool
	all                []*nimbus.TopologyView
}

func newRoster(cluster *nimbus.ClusterView, connected map[string]hub.Node) roster {
	r := roster{ClusterView: cluster, connected: connected, busy: map[string]bool{}, runUsersCode: map[string]bool{}, all: cluster.All()}
	for _, id := range cluster.Busy {
		r.busy[id] = true
	}
	for _, topology := range cluster.Shipped {
		if topology.Load.Rate > 0 {
			maps.Copy(r.runUsersCode, topology.Assignment().Workers())
		}
	}
	return r
}

func (r roster) isWorking(n api.Node) bool {
	return n.State == api.NodeBusy && (n.FPS > 0 || r.runUsersCode[n.ID])
}

func (a *Appliance) describeNode(cluster roster, member *nimbus.NodeView) api.Node {
	n := api.Node{
		ID: member.ID, Name: member.Name, Kind: member.Kind, Executors: member.Executors,
		State: api.NodeFree, Appliance: a.isAppliance(member.ID), Tasks: []api.Task{},
		Approved: !member.AwaitsApproval, Trusted: member.Trusted, Storage: member.Storage, Paused: member.Paused,
	}
	// This appliance's own link is fresher than the store, and is still known while the store is down.
	here, isHere := cluster.connected[member.ID]
	present, working := isHere, here.Working
	for appliance, link := range member.Links {
		if appliance != a.id {
			present, working = true, working || link.Working
		}
	}
	switch {
	case !present:
		n.State = api.NodeLost
	case !member.MayWork() || here.Resting != "":
		n.State = api.NodePaused
	case cluster.busy[member.ID]:
		n.State = api.NodeBusy
	}
	n.Suspect = present && !working && here.Resting == "" && !here.Starting
	if isHere {
		a.addReadings(&n, here)
	}
	n.Reason = reason(cluster, n, here)
	return n
}

func (a *Appliance) addReadings(n *api.Node, here hub.Node) {
	n.Decoder, n.Codecs, n.Charging, n.BatteryFloor = here.Health.Decoder, here.Codecs, here.Health.Charging, here.BatteryFloor
	n.CPU, n.Memory, n.Battery, n.Temperature = here.Health.CPU, here.Health.Memory, here.Health.Battery, here.Health.Temperature
	if here.RoundTrip > 0 {
		n.RTTMS = new(rounded(float64(here.RoundTrip) / float64(time.Millisecond)))
	}
	n.OffersStorage = here.Storage
	n.FPS = a.rates.of(measure{kind: nodeFrames, subject: n.ID})
	if here.Working {
		n.CapacityFPS = new(rounded(cmp.Or(a.rates.speed(n.ID), a.home.Speed(n.ID)) * float64(n.Executors)))
	}
}

func tasksByNode(cluster *nimbus.ClusterView) map[string][]api.Task {
	tasks := map[string][]api.Task{}
	for _, topology := range cluster.All() {
		for _, component := range topology.Topology.Components {
			for _, slot := range topology.Placement.Slots[component.Name] {
				tasks[slot.Worker] = append(tasks[slot.Worker], api.Task{Camera: topology.Name, Component: component.Name, Executor: slot.Executor})
			}
		}
	}
	return tasks
}
