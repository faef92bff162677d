package nimbus

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
)

// CodeHash is what a topology knows its code by.
func CodeHash(code []byte) string { return fmt.Sprintf("%x", sha256.Sum256(code)) }

// codePath is below the topology's own entry, so that the code is deleted with it.
func codePath(cluster, topology, hash string, part int) string {
	return path.Join(cluster, topologiesFolder, topology, fmt.Sprintf("%s-%d", hash, part))
}

// SubmitWithCode is Submit for a topology that has code of its own, which any later Nimbus or home then finds too.
func (d *Directory) SubmitWithCode(ctx context.Context, cluster string, submission Submission, code []byte) error {
	name, hash := submission.Topology.Name, CodeHash(code)
	submission.Topology.Code = hash
	if err := d.Submit(ctx, cluster, submission); err != nil {
		return err
	}
	for part, data := range slices.Collect(slices.Chunk(code, store.MaxDataSize)) {
		if err := d.store.Create(ctx, codePath(cluster, name, hash, part), data); err != nil {
			return errors.Join(err, d.Stop(context.WithoutCancel(ctx), &TopologyView{Cluster: cluster, Name: name}))
		}
	}
	return nil
}

// Code returns a topology's code, or nil while not all of it has been stored.
func (d *Directory) Code(topology *TopologyView) (code []byte) {
	tree, _ := d.store.Snapshot()
	for part := 0; ; part++ {
		entry, ok := tree.Get(codePath(topology.Cluster, topology.Name, topology.Topology.Code, part))
		if !ok {
			break
		}
		code = append(code, entry.Data...)
	}
	if CodeHash(code) != topology.Topology.Code {
		return nil
	}
	return code
}
