package nimbus

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"sync"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
)

// Directory is one appliance's way to read and change the store.
// Its errors wrap those of package store where a caller may want to tell them apart.
type Directory struct {
	store store.Store
	self  string

	mu       sync.Mutex
	tree     *store.Snapshot
	view     *View
	reported Readings
}

// Open returns the directory for the appliance with this id.
func Open(ctx context.Context, s store.Store, appliance string) (*Directory, error) {
	d := &Directory{store: s, self: appliance}
	return d, errors.Join(d.ensure(ctx, appliancesPath, nil), d.ensure(ctx, readingsPath, nil))
}

// View returns the present state, and a channel that closes when it is outdated.
func (d *Directory) View() (*View, <-chan struct{}) {
	tree, changed := d.store.Snapshot()
	return d.viewOf(tree), changed
}

func (d *Directory) viewOf(tree *store.Snapshot) *View {
	d.mu.Lock()
	defer d.mu.Unlock()
	if tree != d.tree {
		d.tree, d.view = tree, newView(tree)
	}
	return d.view
}

// Announce says that this appliance is running, which makes it a candidate for Nimbus.
func (d *Directory) Announce(self Appliance) {
	d.store.Hold(path.Join(appliancesPath, d.self), encode(self))
}

// Authority returns the certificate authority of all appliances, which is the candidate if they have none yet.
func (d *Directory) Authority(ctx context.Context, candidate []byte) ([]byte, error) {
	if err := d.ensure(ctx, authorityPath, candidate); err != nil {
		return nil, err
	}
	tree, _ := d.store.Snapshot()
	entry, _ := tree.Get(authorityPath)
	return entry.Data, nil
}

// ensure creates an entry unless there is one, and waits until this appliance can see it.
func (d *Directory) ensure(ctx context.Context, at string, data []byte) error {
	for {
		tree, changed := d.store.Snapshot()
		if _, ok := tree.Get(at); ok {
			return nil
		}
		if err := d.store.Create(ctx, at, data); !errors.Is(err, store.ErrExists) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// change edits an entry, starting again if another appliance gets there first.
func change[T any](ctx context.Context, d *Directory, at string, edit func(*T) error) error {
	for {
		tree, changed := d.store.Snapshot()
		value, entry, ok := read[T](tree, at)
		if !ok {
			return store.ErrNotFound
		}
		if err := edit(&value); err != nil {
			return err
		}
		if err := d.store.Update(ctx, at, encode(value), entry.Version); !errors.Is(err, store.ErrChanged) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// put writes an entry on the strength of a snapshot, and fails if that is out of date.
func (d *Directory) put(ctx context.Context, tree *store.Snapshot, at string, value any) error {
	if entry, ok := tree.Get(at); ok {
		return d.store.Update(ctx, at, encode(value), entry.Version)
	}
	return d.store.Create(ctx, at, encode(value))
}

func encode(record any) []byte {
	data, err := json.Marshal(record)
	if err != nil {
		panic(err) // Records hold only plain data.
	}
	return data
}
