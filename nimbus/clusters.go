package nimbus

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"path"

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

// Resize sets [Cluster.Size].
func (d *Directory) Resize(ctx context.Context, cluster string, size int) error {
	return change(ctx, d, cluster, func(c *Cluster) error {
		c.Size = size
		return nil
	})
}

// RenewJoinToken stops the old token from admitting new nodes. Those that have joined stay.
func (d *Directory) RenewJoinToken(ctx context.Context, cluster string) error {
	return change(ctx, d, cluster, func(c *Cluster) error {
		c.JoinToken = trust.NewToken()
		return nil
	})
}

// DeleteCluster removes a cluster with all that is in it.
func (d *Directory) DeleteCluster(ctx context.Context, cluster string) error {
	return d.store.Delete(ctx, cluster)
}

// Admit makes a node a member. One that already is gets in while the store is down, too.
func (d *Directory) Admit(ctx context.Context, cluster, node string, member Member) error {
	view, _ := d.View()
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
	case known != nil && known.Member == member:
		return nil
	}
	for _, folder := range []string{membersFolder, nodesFolder} {
		if err := d.ensure(ctx, path.Join(cluster, folder), nil); err != nil {
			return err
		}
	}
	tree, _ := d.store.Snapshot()
	return d.put(ctx, tree, path.Join(cluster, membersFolder, node), member)
}

func sameToken(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// Leave forgets a member that has said goodbye. One that was removed stays barred.
func (d *Directory) Leave(ctx context.Context, cluster, node string) error {
	tree, _ := d.store.Snapshot()
	at := path.Join(cluster, membersFolder, node)
	if member, _, ok := read[Member](tree, at); !ok || member.Removed {
		return nil
	}
	if err := d.store.Delete(ctx, at); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

// Remove bars a member.
func (d *Directory) Remove(ctx context.Context, cluster, node string) error {
	return change(ctx, d, path.Join(cluster, membersFolder, node), func(m *Member) error {
		m.Removed = true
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
