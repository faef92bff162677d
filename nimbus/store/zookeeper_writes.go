package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-zookeeper/zk"
)

const (
	anyVersion = -1
	// deletionOverhead is what a transaction spends on one deletion, besides its path.
	deletionOverhead = 17
)

func (z *zooKeeper) Create(ctx context.Context, path string, data []byte) error {
	sealed := z.vault.seal(path, data)
	return z.write(ctx, path, data, func(c *connection) error {
		_, err := c.Create(toZNode(path), sealed, zk.FlagPersistent, z.acl)
		return translate(err)
	})
}

func (z *zooKeeper) Update(ctx context.Context, path string, data []byte, version int64) error {
	sealed := z.vault.seal(path, data)
	return z.write(ctx, path, data, func(c *connection) error {
		if snapshot, _ := z.Snapshot(); snapshot.entries[path].holder != 0 {
			return ErrHeld
		}
		if version < 0 || version > math.MaxInt32 {
			return ErrChanged // No entry has it, and ZooKeeper could take it for anyVersion.
		}
		_, err := c.Set(toZNode(path), sealed, int32(version))
		return translate(err)
	})
}

func (z *zooKeeper) Delete(ctx context.Context, path string) error {
	return z.write(ctx, path, nil, func(c *connection) error {
		for ctx.Err() == nil {
			znodes, err := listDeepestFirst(c, toZNode(path))
			if err != nil {
				return translate(err)
			}
			// These two mean that someone changed the subtree since it was listed.
			if err := deleteAll(c, znodes); !errors.Is(err, zk.ErrNotEmpty) && !errors.Is(err, zk.ErrNoNode) {
				return translate(err)
			}
		}
		return ctx.Err()
	})
}

// write makes a change and waits until the snapshot shows it. It waits after a refusal too,
// so that a caller who tries again starts from what beat it.
func (z *zooKeeper) write(ctx context.Context, path string, data []byte, change func(*connection) error) error {
	if err := errors.Join(checkWrite(path, data), ctx.Err()); err != nil {
		return err
	}
	z.mu.Lock()
	c := z.online
	z.mu.Unlock()
	if c == nil {
		return ErrUnavailable
	}
	return c.awaitUntil(ctx, func() error {
		err := change(c)
		if errors.Is(err, ErrUnavailable) {
			return err
		}
		select {
		case <-z.requestPass():
			return err
		case <-c.ctx.Done():
			return ErrUnavailable
		}
	})
}

func (z *zooKeeper) requestPass() (published <-chan struct{}) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.wake.raise()
	return z.nextPass
}

// listDeepestFirst asks the server and not the mirror, which leaves out entries that it cannot read.
func listDeepestFirst(c *connection, top string) ([]string, error) {
	var znodes []string
	for level := []string{top}; len(level) > 0; {
		znodes = append(znodes, level...)
		below := make([][]string, len(level))
		err := c.each(len(level), func(i int) error {
			names, _, err := c.Children(level[i])
			if errors.Is(err, zk.ErrNoNode) && level[i] != top {
				return nil
			}
			for _, name := range names {
				below[i] = append(below[i], level[i]+"/"+name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		level = slices.Concat(below...)
	}
	slices.Reverse(znodes)
	return znodes, nil
}

// deleteAll uses one transaction if the paths fit in one request, as some thousands do.
func deleteAll(c *connection, znodes []string) error {
	var batch []any
	size := 0
	for i, znode := range znodes {
		batch = append(batch, &zk.DeleteRequest{Path: znode, Version: anyVersion})
		size += len(znode) + deletionOverhead
		if size < MaxDataSize && i < len(znodes)-1 {
			continue
		}
		if _, err := c.Multi(batch...); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	return nil
}

// translate turns the library's errors into this package's.
func translate(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrUnavailable):
		return err
	case errors.Is(err, zk.ErrNodeExists):
		return ErrExists
	case errors.Is(err, zk.ErrNoNode):
		return ErrNotFound
	case errors.Is(err, zk.ErrBadVersion), errors.Is(err, zk.ErrNotEmpty):
		return ErrChanged
	case errors.Is(err, zk.ErrNoChildrenForEphemerals):
		return ErrHeld
	default:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
}
