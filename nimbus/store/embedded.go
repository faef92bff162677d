package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
)

// onlyClient is the holder of every held entry in an embedded store.
const onlyClient = 1

// embedded is the store of a single appliance.
type embedded struct {
	// writing lets one lasting change run at a time. It is taken before mu, and only it is kept while the disk syncs.
	writing sync.Mutex
	disk    *disk

	mu   sync.Mutex
	tree *tree
	// holds has the data of every Hold, also of those that wait for a parent.
	holds       map[string][]byte
	lastCreated int64
}

// OpenEmbedded opens the store in dir, or makes it. A write that has returned survives a crash or a power cut.
func OpenEmbedded(dir string, secret []byte) (Store, error) {
	vault, err := newVault(secret)
	if err != nil {
		return nil, err
	}
	disk, err := openDisk(dir, vault)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	tree := newTree()
	openings, err := disk.load(tree)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, errors.Join(err, disk.db.Close()))
	}
	tree.setOnline(true)
	return &embedded{
		disk: disk, tree: tree, holds: map[string][]byte{},
		// Held entries leave no trace, so each opening starts above anything that the last can have reached.
		lastCreated: int64(openings) << 32,
	}, nil
}

func (e *embedded) Snapshot() (*Snapshot, <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tree.snapshot()
}

func (e *embedded) Create(ctx context.Context, path string, data []byte) error {
	return e.write(ctx, path, data, func() error {
		switch parent, _ := split(path); {
		case e.tree.has(path):
			return ErrExists
		case !e.tree.has(parent):
			return ErrNotFound
		case e.tree.isHeld(parent):
			return ErrHeld
		}
		return e.save(path, Entry{Data: bytes.Clone(data), Created: e.nextCreated()})
	})
}

func (e *embedded) Update(ctx context.Context, path string, data []byte, version int64) error {
	return e.write(ctx, path, data, func() error {
		entry, ok := e.tree.entries[path]
		switch {
		case !ok:
			return ErrNotFound
		case e.tree.isHeld(path):
			return ErrHeld
		case entry.Version != version:
			return ErrChanged
		}
		return e.save(path, Entry{Data: bytes.Clone(data), Version: version + 1, Created: entry.Created})
	})
}

func (e *embedded) Delete(ctx context.Context, path string) error {
	return e.write(ctx, path, nil, func() error {
		if !e.tree.has(path) {
			return ErrNotFound
		}
		paths := e.tree.subtree(path)
		if err := e.unlocked(func() error { return e.disk.remove(paths) }); err != nil {
			return err
		}
		e.tree.remove(path)
		return nil
	})
}

// write runs change with both locks, then places the holds for which it made room.
func (e *embedded) write(ctx context.Context, path string, data []byte, change func() error) error {
	if err := errors.Join(checkWrite(path, data), ctx.Err()); err != nil {
		return err
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.tree.online {
		return ErrUnavailable
	}
	err := change()
	for held := range e.holds {
		e.place(held)
	}
	return err
}

func (e *embedded) save(path string, entry Entry) error {
	if err := e.unlocked(func() error { return e.disk.put(path, entry) }); err != nil {
		return err
	}
	e.tree.put(path, entry)
	return nil
}

// unlocked lets Snapshot, Hold and Release through while the disk works.
func (e *embedded) unlocked(slow func() error) error {
	e.mu.Unlock()
	defer e.mu.Lock()
	return slow()
}

func (e *embedded) nextCreated() int64 {
	e.lastCreated++
	return e.lastCreated
}

func (e *embedded) Hold(path string, data []byte) {
	if !canHold(path, data) {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tree.online {
		e.holds[path] = bytes.Clone(data)
		e.place(path)
	}
}

// place brings the tree in line with one hold, if it can be yet.
func (e *embedded) place(path string) {
	data := e.holds[path]
	switch entry := e.tree.entries[path]; {
	case e.tree.isHeld(path) && !bytes.Equal(entry.Data, data):
		e.tree.put(path, Entry{Data: data, Version: entry.Version + 1, Created: entry.Created, holder: onlyClient})
	case e.tree.hasRoomFor(path):
		e.tree.put(path, Entry{Data: data, Created: e.nextCreated(), holder: onlyClient})
	}
}

func (e *embedded) Release(path string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.release(path)
}

func (e *embedded) release(path string) {
	if e.tree.isHeld(path) {
		e.tree.remove(path)
	}
	delete(e.holds, path)
}

func (e *embedded) Close() error {
	e.writing.Lock()
	defer e.writing.Unlock()
	e.mu.Lock()
	defer e.mu.Unlock()
	for path := range e.holds {
		e.release(path)
	}
	e.tree.setOnline(false)
	return e.disk.db.Close()
}
