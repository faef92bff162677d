package appliance

import (
	"context"
	"fmt"
	"slices"

	"github.com/mobilestorm/mobilestorm/nimbus"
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
	return a.describeNode(newRoster(cluster, a.hub.Nodes()), member), nil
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
