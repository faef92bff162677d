package appliance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func nodeSubject(id string) string { return fmt.Sprintf("node %q", id) }

func (a *Appliance) findMember(id, node string) (*nimbus.ClusterView, *nimbus.NodeView, error) {
	cluster, err := a.findCluster(id)
	if err != nil {
		return nil, nil, err
	}
	if member := cluster.Node(node); member != nil && !member.Removed {
		return cluster, member, nil
	}
	return nil, nil, api.Errorf(api.NotFound, "%s is not in %s", nodeSubject(node), clusterSubject(id))
}

// ChangeNode approves, trusts or pauses a node, or makes it a storage node.
func (a *Appliance) ChangeNode(ctx context.Context, id, node string, change api.NodeChange) (api.Node, error) {
	_, member, err := a.findMember(id, node)
	if err == nil && change.Storage != nil && *change.Storage {
		err = a.checkStorage(node, member.Kind)
	}
	if err != nil {
		return api.Node{}, err
	}
	err = a.amendStanding(ctx, id, node, func(standing *nimbus.Standing) {
		setIfGiven(&standing.Trusted, change.Trusted)
		setIfGiven(&standing.Storage, change.Storage)
		setIfGiven(&standing.Paused, change.Paused)
		if change.Approved != nil {
			standing.AwaitsApproval = !*change.Approved
		}
	})
	if err != nil {
		return api.Node{}, err
	}
	cluster, member, err := a.findMember(id, node)
	if err != nil {
		return api.Node{}, err
	}
	return a.describeNode(cluster, member, a.hub.Nodes()), nil
}

func (a *Appliance) amendStanding(ctx context.Context, id, node string, edit func(*nimbus.Standing)) error {
	return a.commit(ctx, nodeSubject(node), func(ctx context.Context) error { return a.directory.AmendStanding(ctx, id, node, edit) })
}

// RemoveNode disconnects a node and keeps it out.
func (a *Appliance) RemoveNode(ctx context.Context, id, node string) error {
	switch _, member, err := a.findMember(id, node); {
	case err != nil:
		return err
	case a.isAppliance(node) && len(member.Links) > 0:
		return api.Errorf(api.Conflict, "that node is an appliance's own; pause it, or start the appliance with --executors 0")
	case a.isAppliance(node):
		return a.commit(ctx, nodeSubject(node), func(ctx context.Context) error { return a.directory.Forget(ctx, id, node) })
	}
	return a.amendStanding(ctx, id, node, func(standing *nimbus.Standing) { *standing = nimbus.Standing{Removed: true} })
}

func (a *Appliance) isAppliance(node string) bool {
	return slices.ContainsFunc(a.view().Appliances, func(other nimbus.Appliance) bool { return other.Node == node })
}

func (a *Appliance) describeNode(cluster *nimbus.ClusterView, member *nimbus.NodeView, connected map[string]hub.Node) api.Node {
	n := api.Node{
		ID: member.ID, Name: member.Name, Kind: member.Kind, Executors: member.Executors,
		State: api.NodeFree, Appliance: a.isAppliance(member.ID), Tasks: []api.Task{},
		Approved: !member.AwaitsApproval, Trusted: member.Trusted, Storage: member.Storage, Paused: member.Paused,
	}
	// This appliance's own link is fresher than the store, and is still known while the store is down.
	here, isHere := connected[member.ID]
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
	case slices.Contains(cluster.Busy, member.ID):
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
