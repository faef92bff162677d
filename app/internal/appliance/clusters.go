package appliance

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/mobilestorm/mobilestorm/nimbus"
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

// ChangeCluster resizes a cluster, or changes whether its nodes need approval.
func (a *Appliance) ChangeCluster(ctx context.Context, id string, change api.ClusterChange) (api.Cluster, error) {
	changed, err := a.editCluster(ctx, id, func(ctx context.Context) error {
		return a.directory.AmendCluster(ctx, id, func(cluster *nimbus.Cluster) {
			setIfGiven(&cluster.Size, (*int)(change.Size))
			setIfGiven(&cluster.RequireApproval, change.RequireApproval)
		})
	})
	if err == nil && change.Size != nil {
		a.journal.of(id).Event(api.EventResized, fmt.Sprintf("the size was set to %v", *change.Size))
	}
	return changed, err
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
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
	case len(cluster.All()) > 0:
		return api.Errorf(api.Conflict, "%s still has cameras, topologies or running jobs; remove them first", clusterSubject(id))
	}
	return a.commit(ctx, clusterSubject(id), func(ctx context.Context) error { return a.directory.DeleteCluster(ctx, id) })
}

func (a *Appliance) invitation(cluster *nimbus.ClusterView) trust.Invitation {
	return trust.Invitation{
		Address: a.where.secureAddress(), Cluster: cluster.ID, Token: cluster.JoinToken, Fingerprint: a.authority.Fingerprint(),
	}
}

func (a *Appliance) describeCluster(cluster *nimbus.ClusterView) api.Cluster {
	described := api.Cluster{
		ID: cluster.ID, Name: cluster.Name, Size: api.Size(cluster.Size), RequireApproval: cluster.RequireApproval,
		JoinURL: a.invitation(cluster).URL(),
		FPS:     a.rates.of(measure{kind: clusterAnalysed, subject: cluster.ID}), Nodes: []api.Node{},
	}
	roster, tasks := newRoster(cluster, a.hub.Nodes()), tasksByNode(cluster)
	for _, member := range cluster.Nodes {
		if !member.Removed {
			n := a.describeNode(roster, member)
			n.Tasks = append(n.Tasks, tasks[member.ID]...)
			described.Nodes = append(described.Nodes, n)
		}
	}
	described.Load = a.describeLoad(cluster, described.Nodes)
	return described
}
