package appliance

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	maxClusters     = 100
	clusterIDLength = 8
)

func clusterSubject(id string) string { return fmt.Sprintf("cluster %q", id) }

func (a *Appliance) findCluster(id string) (*nimbus.ClusterView, error) {
	if cluster := a.view().Cluster(id); cluster != nil {
		return cluster, nil
	}
	return nil, api.Errorf(api.NotFound, "%s does not exist", clusterSubject(id))
}

// Clusters lists every cluster.
func (a *Appliance) Clusters() (clusters []api.Cluster) {
	for _, cluster := range a.view().Clusters {
		clusters = append(clusters, a.describeCluster(cluster))
	}
	return clusters
}

// Cluster describes one cluster.
func (a *Appliance) Cluster(id string) (api.Cluster, error) {
	cluster, err := a.findCluster(id)
	if err != nil {
		return api.Cluster{}, err
	}
	return a.describeCluster(cluster), nil
}

// Activity returns a cluster's recent past.
func (a *Appliance) Activity(id string) (api.Activity, error) {
	if _, err := a.findCluster(id); err != nil {
		return api.Activity{}, err
	}
	return a.journal.of(id).activity(), nil
}

// CreateCluster makes an empty cluster with a new id.
func (a *Appliance) CreateCluster(ctx context.Context, request api.NewCluster) (api.Cluster, error) {
	id := strings.ToLower(rand.Text()[:clusterIDLength])
	name := cmp.Or(canonical(request.Name), id)
	if err := checkName("cluster", name); err != nil {
		return api.Cluster{}, invalid(err)
	}
	if len(a.view().Clusters) >= maxClusters {
		return api.Cluster{}, api.Errorf(api.Conflict, "there may be at most %d clusters; delete one first", maxClusters)
	}
	if err := a.commit(ctx, clusterSubject(id), func(ctx context.Context) error { return a.directory.CreateCluster(ctx, id, name) }); err != nil {
		return api.Cluster{}, err
	}
	return a.Cluster(id)
}

// ChangeCluster resizes a cluster.
func (a *Appliance) ChangeCluster(ctx context.Context, id string, change api.ClusterChange) (api.Cluster, error) {
	if change.Size == nil {
		return a.Cluster(id)
	}
	resized, err := a.editCluster(ctx, id, func(ctx context.Context) error { return a.directory.Resize(ctx, id, int(*change.Size)) })
	if err == nil {
		a.journal.of(id).Event(api.EventResized, fmt.Sprintf("the size was set to %v", *change.Size))
	}
	return resized, err
}

// RenewJoinLink revokes a cluster's join link. Its nodes stay.
func (a *Appliance) RenewJoinLink(ctx context.Context, id string) (api.Cluster, error) {
	return a.editCluster(ctx, id, func(ctx context.Context) error { return a.directory.RenewJoinToken(ctx, id) })
}

func (a *Appliance) editCluster(ctx context.Context, id string, edit func(context.Context) error) (api.Cluster, error) {
	if _, err := a.findCluster(id); err != nil {
		return api.Cluster{}, err
	}
	if err := a.commit(ctx, clusterSubject(id), edit); err != nil {
		return api.Cluster{}, err
	}
	return a.Cluster(id)
}

// DeleteCluster dismisses the nodes of a cluster that has no cameras, and forgets it.
func (a *Appliance) DeleteCluster(ctx context.Context, id string) error {
	cluster, err := a.findCluster(id)
	switch {
	case err != nil:
		return err
	case id == api.DefaultCluster:
		return api.Errorf(api.Conflict, "the default cluster cannot be deleted")
	case len(cluster.Topologies) > 0:
		return api.Errorf(api.Conflict, "%s still has cameras; remove them first", clusterSubject(id))
	}
	return a.commit(ctx, clusterSubject(id), func(ctx context.Context) error { return a.directory.DeleteCluster(ctx, id) })
}

// RemoveNode disconnects a node and keeps it out.
func (a *Appliance) RemoveNode(ctx context.Context, id, node string) error {
	cluster, err := a.findCluster(id)
	if err != nil {
		return err
	}
	subject := fmt.Sprintf("node %q", node)
	member := cluster.Node(node)
	switch {
	case member == nil || member.Removed:
		return api.Errorf(api.NotFound, "%s is not in %s", subject, clusterSubject(id))
	case a.isAppliance(node) && len(member.Links) > 0:
		return api.Errorf(api.Conflict, "that node is an appliance's own; start the appliance with --executors 0 instead")
	case a.isAppliance(node):
		return a.commit(ctx, subject, func(ctx context.Context) error { return a.directory.Leave(ctx, id, node) })
	}
	return a.commit(ctx, subject, func(ctx context.Context) error { return a.directory.Remove(ctx, id, node) })
}

func (a *Appliance) isAppliance(node string) bool {
	return slices.ContainsFunc(a.view().Appliances, func(other nimbus.Appliance) bool { return other.Node == node })
}

func (a *Appliance) invitation(cluster *nimbus.ClusterView) trust.Invitation {
	return trust.Invitation{
		Address: a.where.secureAddress(), Cluster: cluster.ID, Token: cluster.JoinToken, Fingerprint: a.authority.Fingerprint(),
	}
}

func (a *Appliance) describeCluster(cluster *nimbus.ClusterView) api.Cluster {
	described := api.Cluster{
		ID: cluster.ID, Name: cluster.Name, Size: api.Size(cluster.Size), JoinURL: a.invitation(cluster).URL(),
		FPS: a.rates.of(measure{kind: clusterAnalysed, subject: cluster.ID}), Nodes: []api.Node{},
	}
	connected, tasks := a.hub.Nodes(), tasksByNode(cluster)
	for _, member := range cluster.Nodes {
		if !member.Removed {
			n := a.describeNode(member, connected, slices.Contains(cluster.Busy, member.ID))
			n.Tasks = append(n.Tasks, tasks[member.ID]...)
			described.Nodes = append(described.Nodes, n)
		}
	}
	return described
}

func (a *Appliance) describeNode(member *nimbus.NodeView, connected map[string]hub.Node, busy bool) api.Node {
	n := api.Node{
		ID: member.ID, Name: member.Name, Kind: member.Kind, Executors: member.Executors,
		State: api.NodeFree, Appliance: a.isAppliance(member.ID), Tasks: []api.Task{},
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
		return n
	case busy:
		n.State = api.NodeBusy
	}
	n.Suspect = !working
	n.CPU, n.Memory, n.Battery, n.Temperature = here.Health.CPU, here.Health.Memory, here.Health.Battery, here.Health.Temperature
	if here.RoundTrip > 0 {
		n.RTTMS = new(rounded(float64(here.RoundTrip) / float64(time.Millisecond)))
	}
	n.FPS = a.rates.of(measure{kind: nodeFrames, subject: member.ID})
	if speed, measured := a.rates.speed(member.ID); measured {
		n.CapacityFPS = new(rounded(speed * float64(member.Executors)))
	}
	return n
}

func tasksByNode(cluster *nimbus.ClusterView) map[string][]api.Task {
	tasks := map[string][]api.Task{}
	for _, topology := range cluster.Topologies {
		for _, component := range topology.Topology.Components {
			for _, slot := range topology.Placement.Slots[component.Name] {
				tasks[slot.Worker] = append(tasks[slot.Worker], api.Task{Camera: topology.Name, Component: component.Name, Executor: slot.Executor})
			}
		}
	}
	return tasks
}
