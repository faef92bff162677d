package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	diskFile = "store.db"
	// lockPatience covers an appliance that is restarted while the last one is still exiting.
	lockPatience = time.Second
	// stampSize is the length of a record's Version and Created, which are sealed ahead of its data.
	stampSize = 16
)

var (
	rootBucket    = []byte("root")
	entriesBucket = []byte("entries")
	headerKey     = []byte("header")
)

// disk keeps the embedded store's lasting entries in a bbolt file. Each change is synced before it returns.
type disk struct {
	db    *bbolt.DB
	vault *vault
}

func openDisk(dir string, vault *vault) (*disk, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(filepath.Join(dir, diskFile), 0o600, &bbolt.Options{Timeout: lockPatience})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errors.New("another appliance is using it; stop that one, or choose another folder with --data")
	}
	if err != nil {
		return nil, err
	}
	// bbolt syncs its file, but not the folder that names it.
	if err := syncDir(dir); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &disk{db: db, vault: vault}, nil
}

func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// load reads every entry into tree, and counts this opening. If it fails it has written nothing.
func (d *disk) load(tree *tree) (openings uint64, err error) {
	err = d.db.Update(func(tx *bbolt.Tx) error {
		root, err := d.checkedRoot(tx)
		if err != nil {
			return err
		}
		if openings, err = root.NextSequence(); err != nil {
			return err
		}
		entries, err := tx.CreateBucketIfNotExists(entriesBucket)
		if err != nil {
			return err
		}
		return entries.ForEach(func(path, sealed []byte) error {
			record, err := d.vault.open(string(path), sealed)
			if err != nil {
				return err
			}
			tree.put(string(path), Entry{
				Version: int64(binary.BigEndian.Uint64(record)),
				Created: int64(binary.BigEndian.Uint64(record[8:])),
				Data:    record[stampSize:],
			})
			return nil
		})
	})
	return openings, err
}

// checkedRoot returns the bucket with the header, which it writes if the file is new.
func (d *disk) checkedRoot(tx *bbolt.Tx) (*bbolt.Bucket, error) {
	if root := tx.Bucket(rootBucket); root != nil {
		return root, d.vault.checkHeader(root.Get(headerKey))
	}
	header, err := d.vault.newHeader()
	if err != nil {
		return nil, err
	}
	root, err := tx.CreateBucket(rootBucket)
	if err != nil {
		return nil, err
	}
	return root, root.Put(headerKey, header)
}

func (d *disk) put(path string, entry Entry) error {
	record := binary.BigEndian.AppendUint64(nil, uint64(entry.Version))
	record = binary.BigEndian.AppendUint64(record, uint64(entry.Created))
	sealed := d.vault.seal(path, append(record, entry.Data...))
	return d.change(func(entries *bbolt.Bucket) error { return entries.Put([]byte(path), sealed) })
}

// remove takes out all of paths or none.
func (d *disk) remove(paths []string) error {
	return d.change(func(entries *bbolt.Bucket) error {
		for _, path := range paths {
			if err := entries.Delete([]byte(path)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *disk) change(edit func(entries *bbolt.Bucket) error) error {
	if err := d.db.Update(func(tx *bbolt.Tx) error { return edit(tx.Bucket(entriesBucket)) }); err != nil {
		return fmt.Errorf("%w: write %s: %w", ErrUnavailable, d.db.Path(), err)
	}
	return nil
}
