// Package store keeps the cluster's lasting state in a watched tree, embedded or in Apache ZooKeeper.
package store

import (
	"context"
	"errors"
)

// Errors that callers tell apart.
var (
	ErrExists      = errors.New("the entry already exists")
	ErrNotFound    = errors.New("no such entry")
	ErrChanged     = errors.New("the entry was changed by someone else")
	ErrUnavailable = errors.New("the store cannot be reached")
	ErrWrongSecret = errors.New("the store was made with another secret")
	ErrNewerFormat = errors.New("the store was written by a newer Mobile Storm")
	ErrBadPath     = errors.New("not a valid path")
	ErrTooLarge    = errors.New("the entry is too large")
	ErrHeld        = errors.New("a held entry has no children, and only Hold changes it")
)

// Sizes, in bytes.
const (
	// SecretSize is the length of the random secret that opens a store.
	SecretSize = 32
	// MaxDataSize leaves room within ZooKeeper's limit of 1 MB for a request.
	MaxDataSize = 512 << 10
	// MaxPathSize bounds a whole path.
	MaxPathSize = 1024
)

// Entry is one node of the tree.
type Entry struct {
	// Data is shared between snapshots, and must not be changed.
	Data []byte
	// Version rises with each update of this entry.
	Version int64
	// Created orders entries by age: a later entry has a higher number, on every client.
	Created int64

	// holder is the session that holds the entry, or zero if it is a lasting one.
	holder int64
}

// Store is a tree of small entries. Paths are relative to the product's root, like "default/nodes/a1".
// A write that succeeds shows in this client's next Snapshot. While the store cannot be reached,
// writes fail at once with ErrUnavailable. A write that was under way when the store or its context went
// may still have happened. A name in a path is any UTF-8 text without "/".
type Store interface {
	// Snapshot returns the latest known tree without waiting, and a channel that closes when it is outdated.
	Snapshot() (*Snapshot, <-chan struct{})
	// Create adds a lasting entry, whose parent must exist.
	Create(ctx context.Context, path string, data []byte) error
	// Update replaces an entry's data if the entry still has the given version.
	Update(ctx context.Context, path string, data []byte, version int64) error
	// Delete removes an entry and all below it, or returns ErrNotFound.
	Delete(ctx context.Context, path string) error
	// Hold keeps an ephemeral entry at path for as long as this client lives, and makes it again after an
	// outage or once its parent exists. It takes over from a client that held the path before, which then
	// waits for the path to be free. It never replaces a lasting entry.
	// Holding it again changes only its data. Hold does not wait.
	Hold(path string, data []byte)
	// Release ends a Hold. It does not wait.
	Release(path string)
	// Close releases everything held.
	Close() error
}
