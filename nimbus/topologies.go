package nimbus

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
)

// Submit asks for a topology to run in a cluster. Its name must be new in every cluster.
func (d *Directory) Submit(ctx context.Context, cluster string, submission Submission) error {
	name := submission.Topology.Name
	if err := submission.Topology.Validate(); err != nil {
		return err
	}
	if strings.Contains(name, "/") || strings.Trim(name, ".") == "" {
		return fmt.Errorf("%q cannot name a topology", name)
	}
	if view, _ := d.View(); view.Any(name) != nil {
		return store.ErrExists
	}
	if err := d.ensure(ctx, path.Join(cluster, topologiesFolder), nil); err != nil {
		return err
	}
	return d.store.Create(ctx, path.Join(cluster, topologiesFolder, name), encode(submission))
}

// Amend changes a submission, for example to pause or resume it.
func (d *Directory) Amend(ctx context.Context, topology *TopologyView, edit func(*Submission) error) error {
	return change(ctx, d, path.Join(topology.Cluster, topologiesFolder, topology.Name), edit)
}

// Stop ends a topology and forgets it.
func (d *Directory) Stop(ctx context.Context, topology *TopologyView) error {
	return d.store.Delete(ctx, path.Join(topology.Cluster, topologiesFolder, topology.Name))
}
