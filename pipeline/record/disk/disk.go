// Package disk keeps recordings in a folder, of the appliance or of a storage node.
package disk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"
	usage "github.com/shirou/gopsutil/v4/disk"
)

const (
	// labelFile names the disk. While it is gone nothing is written, so that a drive that has been
	// unplugged does not fill the one that it was mounted on.
	labelFile = "disk.json"
	// version is that of the label and of the folder's layout.
	version = 1
	// maxCalls bounds the threads that a disk which hangs can hold.
	maxCalls = 32
)

type label struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
}

// Folder is a [Disk] on this machine. It is made and labelled on first use, if its parent exists.
type Folder struct {
	path  string
	calls chan struct{}
	// turns keep a write that was given up from landing after the trim or removal that follows it.
	turns [64]sync.Mutex
	seed  maphash.Seed

	mu sync.Mutex
	id string
}

// NewFolder does not touch the disk.
func NewFolder(path string) *Folder {
	return &Folder{path: path, calls: make(chan struct{}, maxCalls), seed: maphash.MakeSeed()}
}

// Do returns when ctx ends, even if the disk hangs.
func (f *Folder) Do(ctx context.Context, request Request) (Reply, error) {
	select {
	case f.calls <- struct{}{}:
	case <-ctx.Done():
		return Reply{}, context.Cause(ctx)
	}
	var reply Reply
	done := make(chan error, 1)
	go func() {
		defer func() { <-f.calls }()
		done <- f.do(request, &reply)
	}()
	select {
	case err := <-done:
		return reply, classify(err)
	case <-ctx.Done():
		return Reply{}, context.Cause(ctx)
	}
}

func (f *Folder) do(request Request, reply *Reply) (err error) {
	if reply.ID, err = f.identify(); err != nil {
		return fmt.Errorf("%w: %v", ErrMissing, err) //nolint:errorlint // It must not pass for a missing file.
	}
	if request.Op == Stat {
		space, err := usage.Usage(f.path)
		if err == nil {
			reply.Free, reply.Capacity = int64(space.Free), int64(space.Total)
		}
		return err
	}
	if request.Disk != reply.ID {
		return fmt.Errorf("%w: another has taken its place", ErrMissing)
	}
	if filepath.Ext(request.Name) != ".mp4" {
		return fmt.Errorf("%q is no recording", request.Name)
	}
	root, err := os.OpenRoot(f.path)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // It was only read.
	if request.Op == Read {
		reply.Data, err = read(root, request)
		return err
	}
	turn := &f.turns[maphash.String(f.seed, request.Name)%uint64(len(f.turns))]
	turn.Lock()
	defer turn.Unlock()
	switch request.Op {
	case Append:
		return appendTo(root, request)
	case Trim:
		return trim(root, request)
	default:
		return fmt.Errorf("there is no operation %q", request.Op)
	}
}

func (f *Folder) identify() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	path := filepath.Join(f.path, labelFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && f.id == "" {
		data, _ = json.Marshal(label{version, rand.Text()}) // A number and a string.
		if err = os.Mkdir(f.path, 0o700); err == nil || errors.Is(err, fs.ErrExist) {
			err = renameio.WriteFile(path, data, 0o600)
		}
	}
	if err != nil {
		return "", err
	}
	var found label
	if json.Unmarshal(data, &found) != nil || found.ID == "" {
		return "", fmt.Errorf("%s is damaged", path)
	}
	if found.Version > version {
		return "", fmt.Errorf("%s was written by a newer Mobile Storm", f.path)
	}
	f.id = found.ID
	return f.id, nil
}
