package store

import (
	"bytes"
	"errors"

	"github.com/go-zookeeper/zk"
)

// hold is an entry that this client wants to keep.
type hold struct {
	data []byte
	// placed is true once the entry has been this client's. From then on it gives way to a later holder,
	// or two clients would take it from each other for ever.
	placed bool
}

func (z *zooKeeper) Hold(path string, data []byte) {
	if !canHold(path, data) {
		return
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.holds[path] == nil {
		z.holds[path] = &hold{}
	}
	z.holds[path].data = bytes.Clone(data)
	z.wake.raise()
}

func (z *zooKeeper) Release(path string) {
	z.mu.Lock()
	defer z.mu.Unlock()
	delete(z.holds, path)
	z.wake.raise()
}

// holdChange is a transaction that brings one path in line with this client's holds.
type holdChange struct {
	path       string
	hold       *hold
	operations []any
}

// keepHolds makes the server agree with the holds. A change that loses a race is not tried again here:
// what beat it fires a watch, which brings another pass.
func (z *zooKeeper) keepHolds(c *connection, tree *tree) error {
	changes := z.planHolds(c.id, tree)
	return c.each(len(changes), func(i int) error {
		_, err := c.Multi(changes[i].operations...)
		if err == nil && changes[i].hold != nil {
			z.mu.Lock()
			defer z.mu.Unlock()
			changes[i].hold.placed = true
		}
		if err = translate(err); errors.Is(err, ErrUnavailable) {
			return err
		}
		return nil
	})
}

func (z *zooKeeper) planHolds(session int64, tree *tree) []holdChange {
	z.mu.Lock()
	defer z.mu.Unlock()
	var changes []holdChange
	for path, entry := range tree.entries {
		if z.sessions[entry.holder] && z.holds[path] == nil {
			changes = append(changes, holdChange{path: path, operations: []any{deletion(path, entry)}})
		}
	}
	for path, hold := range z.holds {
		if operations := z.planHold(path, hold, session, tree); operations != nil {
			changes = append(changes, holdChange{path, hold, operations})
		}
	}
	return changes
}

func (z *zooKeeper) planHold(path string, hold *hold, session int64, tree *tree) []any {
	creation := func() any {
		return &zk.CreateRequest{Path: toZNode(path), Data: z.vault.seal(path, hold.data), Acl: z.acl, Flags: zk.FlagEphemeral}
	}
	switch entry := tree.entries[path]; {
	case tree.hasRoomFor(path):
		return []any{creation()}
	case !tree.isHeld(path):
		return nil
	case !hold.placed, entry.holder != session && z.sessions[entry.holder]:
		// In one transaction, so that nobody sees the path empty.
		return []any{deletion(path, entry), creation()}
	case entry.holder == session && !bytes.Equal(entry.Data, hold.data):
		return []any{&zk.SetDataRequest{Path: toZNode(path), Data: z.vault.seal(path, hold.data), Version: int32(entry.Version)}}
	default:
		return nil
	}
}

func deletion(path string, entry Entry) any {
	return &zk.DeleteRequest{Path: toZNode(path), Version: int32(entry.Version)}
}
