package nimbus

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

// MaxMembers is the most nodes that one cluster remembers.
const MaxMembers = 2000

// Reasons not to admit a node. Each says what to do.
var (
	ErrNoCluster    = errors.New("its cluster does not exist; ask the operator for a new join link")
	ErrWrongToken   = errors.New("the join link's token is wrong or has been revoked; ask the operator for a new link")
	ErrOtherCluster = errors.New("the join link's token belongs to another cluster; copy the whole link again")
	ErrRemoved      = errors.New("the operator removed it; it can come back only with a renewed join link")
	ErrClusterFull  = fmt.Errorf("the cluster has its limit of %d nodes; the operator can remove lost ones", MaxMembers)
)

// CreateCluster makes a cluster, unless there is one with this id.
func (d *Directory) CreateCluster(ctx context.Context, id, name string) error {
	return d.ensure(ctx, id, encode(Cluster{Name: name, JoinToken: trust.NewToken()}))
}

// AmendCluster changes a cluster's settings.
func (d *Directory) AmendCluster(ctx context.Context, cluster string, edit func(*Cluster)) error {
	return change(ctx, d, cluster, func(c *Cluster) error {
		edit(c)
		return nil
	})
}

// RenewJoinToken stops the old token from admitting new nodes. Those that have joined stay.
func (d *Directory) RenewJoinToken(ctx context.Context, cluster string) error {
	return d.AmendCluster(ctx, cluster, func(c *Cluster) { c.JoinToken = trust.NewToken() })
}

// DeleteCluster removes a cluster with all that is in it.
func (d *Directory) DeleteCluster(ctx context.Context, cluster string) error {
	return d.store.Delete(ctx, cluster)
}

// Admit makes a node a member. One that already is keeps its standing, and gets in while the store is down, too.
// A new one that is trusted needs no approval.
func (d *Directory) Admit(ctx context.Context, cluster, node string, member Member) error {
	tree, _ := d.store.Snapshot()
	view := d.viewOf(tree)
	joining := view.Cluster(cluster)
	if joining == nil {
		return ErrNoCluster
	}
	known := joining.Node(node)
	returning := known != nil && sameToken(member.Token, known.Token)
	switch {
	case returning && known.Removed:
		return ErrRemoved
	case !returning && !sameToken(member.Token, joining.JoinToken):
		if find(view.Clusters, func(c *ClusterView) bool { return sameToken(member.Token, c.JoinToken) }) != nil {
			return ErrOtherCluster
		}
		return ErrWrongToken
	case known == nil && len(joining.Nodes) >= MaxMembers:
		return ErrClusterFull
	case known == nil || known.Removed:
		member.AwaitsApproval = joining.RequireApproval && !member.Trusted
	default:
		if member.Standing = known.Standing; reflect.DeepEqual(known.Member, member) {
			return nil
		}
	}
	for _, folder := range []string{membersFolder, nodesFolder} {
		if err := d.ensure(ctx, path.Join(cluster, folder), nil); err != nil {
			return err
		}
	}
	return d.put(ctx, tree, path.Join(cluster, membersFolder, node), member)
}

// KnowsToken reports whether a token is any cluster's, or one that a member joined with before a renewal.
func (v *View) KnowsToken(token string) bool {
	return slices.ContainsFunc(v.Clusters, func(cluster *ClusterView) bool {
		return sameToken(token, cluster.JoinToken) || slices.ContainsFunc(cluster.Nodes, func(n *NodeView) bool { return sameToken(token, n.Token) })
	})
}

func sameToken(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// Leave forgets a member that has said goodbye, unless the operator has barred, paused or trusted it, or made it a storage node.
func (d *Directory) Leave(ctx context.Context, cluster, node string) error {
	tree, _ := d.store.Snapshot()
	at := path.Join(cluster, membersFolder, node)
	if member, _, ok := read[Member](tree, at); !ok || member.Removed || member.Paused || member.Trusted || member.Storage {
		return nil
	}
	return d.Forget(ctx, cluster, node)
}

// Forget drops a member, with its standing.
func (d *Directory) Forget(ctx context.Context, cluster, node string) error {
	if err := d.store.Delete(ctx, path.Join(cluster, membersFolder, node)); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

// AmendStanding approves, pauses, trusts or bars a member.
func (d *Directory) AmendStanding(ctx context.Context, cluster, node string, edit func(*Standing)) error {
	return change(ctx, d, path.Join(cluster, membersFolder, node), func(m *Member) error {
		edit(&m.Standing)
		return nil
	})
}

// Present records a node's link to this appliance, without waiting.
func (d *Directory) Present(cluster, node string, presence Presence) {
	d.store.Hold(d.presencePath(cluster, node), encode(presence))
}

// Absent records the end of that link, without waiting.
func (d *Directory) Absent(cluster, node string) { d.store.Release(d.presencePath(cluster, node)) }

func (d *Directory) presencePath(cluster, node string) string {
	return path.Join(cluster, nodesFolder, node+"@"+d.self)
}
