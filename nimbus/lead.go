package nimbus

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
)

const (
	// settleTime follows an outage of the store. Sessions may have expired in it, and an appliance
	// that has yet to make its entries again would look dead.
	settleTime = 6 * time.Second
	retryDelay = 500 * time.Millisecond
)

// Lead does Nimbus's work whenever this appliance is the leader, until ctx ends.
func (d *Directory) Lead(ctx context.Context) {
	var settled time.Time
	for wasOnline := true; ; {
		tree, changed := d.store.Snapshot()
		if tree.Online && !wasOnline {
			settled = time.Now().Add(settleTime)
		}
		wasOnline = tree.Online

		var again <-chan time.Time
		if leader, _ := tree.Leader(appliancesPath); tree.Online && leader == d.self {
			if wait := time.Until(settled); wait > 0 {
				again = time.After(wait)
			} else if err := d.assign(ctx, tree); err != nil {
				slog.Debug("assigning tasks failed; trying again", "error", err)
				again = time.After(retryDelay)
			}
		}
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

// assign writes whatever differs between the store and the plan.
func (d *Directory) assign(ctx context.Context, tree *store.Snapshot) error {
	view := d.viewOf(tree)
	var errs []error
	for _, cluster := range view.Clusters {
		folder := path.Join(cluster.ID, assignmentsFolder)
		busy, placements := Plan(view.Appliances, cluster)
		if _, exists := tree.Get(folder); !exists || !slices.Equal(busy, cluster.Busy) {
			errs = append(errs, d.put(ctx, tree, folder, busy))
		}
		for _, topology := range cluster.All() {
			placement := placements[topology.Name]
			if !reflect.DeepEqual(placement, topology.Placement) && placement.Epoch <= view.Epoch {
				placement.Epoch = view.Epoch
				errs = append(errs, d.put(ctx, tree, path.Join(folder, topology.Name), placement))
			}
		}
		for _, name := range tree.Children(folder) {
			if _, running := placements[name]; !running {
				errs = append(errs, d.store.Delete(ctx, path.Join(folder, name)))
			}
		}
	}
	return errors.Join(errs...)
}
