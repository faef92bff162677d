package store

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"
)

const patience = 60 * time.Second

var (
	secret      = bytes.Repeat([]byte{1}, SecretSize)
	otherSecret = bytes.Repeat([]byte{2}, SecretSize)
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// opener opens one and the same store each time.
type opener func(secret []byte) (Store, error)

func embeddedOpener(dir string) opener {
	return func(secret []byte) (Store, error) { return OpenEmbedded(dir, secret) }
}

func zooKeeperOpener(servers ...string) opener {
	return func(secret []byte) (Store, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		return OpenZooKeeper(ctx, servers, secret)
	}
}

func (open opener) must(tb testing.TB) Store {
	tb.Helper()
	s, err := open(secret)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}

func now(s Store) *Snapshot {
	snapshot, _ := s.Snapshot()
	return snapshot
}

// waitFor follows the store's own notices, so a change that comes without one fails the test.
func waitFor(tb testing.TB, s Store, what string, condition func(*Snapshot) bool) *Snapshot {
	tb.Helper()
	for deadline := time.After(patience); ; {
		snapshot, outdated := s.Snapshot()
		if condition(snapshot) {
			return snapshot
		}
		select {
		case <-outdated:
		case <-deadline:
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func waitForData(tb testing.TB, s Store, path, data string) Entry {
	tb.Helper()
	return waitFor(tb, s, fmt.Sprintf("%s to be %q", path, data), func(snapshot *Snapshot) bool {
		entry, ok := snapshot.Get(path)
		return snapshot.Online && ok && string(entry.Data) == data
	}).entries[path]
}

func waitForNo(tb testing.TB, s Store, path string) {
	tb.Helper()
	waitFor(tb, s, path+" to go", func(snapshot *Snapshot) bool {
		_, ok := snapshot.Get(path)
		return snapshot.Online && !ok
	})
}

func waitForOnline(tb testing.TB, s Store, online bool) *Snapshot {
	tb.Helper()
	return waitFor(tb, s, fmt.Sprint("Online to be ", online), func(snapshot *Snapshot) bool { return snapshot.Online == online })
}

// settle returns once the store has acted on every Hold and Release so far.
func settle(tb testing.TB, s Store) {
	tb.Helper()
	s.Hold("marker", nil)
	waitForData(tb, s, "marker", "")
	s.Release("marker")
	waitForNo(tb, s, "marker")
}

// create makes entries whose data is their path.
func create(tb testing.TB, s Store, paths ...string) {
	tb.Helper()
	for _, path := range paths {
		require.NoError(tb, s.Create(tb.Context(), path, []byte(path)))
	}
}

func createMany(tb testing.TB, s Store, parent string, count int) {
	tb.Helper()
	create(tb, s, parent)
	var group errgroup.Group
	group.SetLimit(200)
	for i := range count {
		group.Go(func() error { return s.Create(tb.Context(), fmt.Sprintf("%s/%d", parent, i), nil) })
	}
	require.NoError(tb, group.Wait())
}

func get(tb testing.TB, s Store, path string) Entry {
	tb.Helper()
	entry, ok := now(s).Get(path)
	require.True(tb, ok, "%q is missing", path)
	return entry
}
