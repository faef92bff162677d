package batch

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/fxamacker/cbor/v2"
	"go.etcd.io/bbolt"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// saveInterval is the most work that a crash costs. Syncing each GOP would hold a fast cluster to the disk's pace.
const saveInterval = 500 * time.Millisecond

// checkpoints keeps the results of a job's GOPs until the job is reduced.
type checkpoints struct {
	db *bbolt.DB
	// bucket is the build's version, since another build's results may differ.
	bucket []byte
}

// checkpoint is one GOP's results, and the name of the node that made them.
type checkpoint struct {
	GOP     uint64
	Node    string
	Results []facedetect.Result
}

func openCheckpoints(path, version string) (*checkpoints, error) {
	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		return nil, err
	}
	c := &checkpoints{db, []byte("gops of " + version)}
	if err := c.save(nil); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return c, nil
}

func (c *checkpoints) save(gops []checkpoint) error {
	return c.db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(c.bucket)
		for i := 0; i < len(gops) && err == nil; i++ {
			var data []byte
			if data, err = cbor.Marshal(gops[i]); err == nil {
				err = bucket.Put(binary.BigEndian.AppendUint64(nil, gops[i].GOP), data)
			}
		}
		return err
	})
}

// longGOPs allows for a recording with one keyframe.
var longGOPs, _ = cbor.DecOptions{MaxArrayElements: 1 << 30}.DecMode() // The options are constant.

// each visits the GOPs in order.
func (c *checkpoints) each(visit func(checkpoint)) error {
	return c.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(c.bucket).ForEach(func(_, data []byte) error {
			var gop checkpoint
			err := longGOPs.Unmarshal(data, &gop)
			if err == nil {
				visit(gop)
			}
			return err
		})
	})
}
