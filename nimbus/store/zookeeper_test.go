package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/mobilestorm/mobilestorm/nimbus/store/zktest"
)

// TestZooKeeper runs everything that does no harm to the server on one server, which is emptied in between.
func TestZooKeeper(t *testing.T) {
	t.Parallel()
	server := zktest.Start(t)
	raw := connectRaw(t, server.Addr, secret)
	run := func(name string, test func(*testing.T, opener)) {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(func() { deleteRaw(t, raw, zkRoot) })
			test(t, zooKeeperOpener(server.Addr))
		})
	}
	for name, test := range conformance {
		run("conformance/"+name, test)
	}
	run("takeover", testTakeover)
	run("mirrors agree after races", testMirrorsAgree)
	run("large subtree", testLargeSubtree)
	run("format 1", func(t *testing.T, open opener) { testZooKeeperOpensFormat1(t, open, raw) })
	run("newer format", func(t *testing.T, open opener) { testNewerFormat(t, open, raw) })
	run("foreign entries", func(t *testing.T, open opener) { testForeignEntries(t, open, raw) })
	run("protection", func(t *testing.T, open opener) { testProtection(t, open, raw, connectRaw(t, server.Addr, otherSecret)) })
	run("one server of two is down", func(t *testing.T, _ opener) {
		create(t, zooKeeperOpener(deadAddress(t), " "+server.Addr).must(t), "a")
	})
}

// connectRaw goes round the store, to see and damage what is really there.
func connectRaw(t *testing.T, address string, secret []byte) *zk.Conn {
	t.Helper()
	vault, err := newVault(secret)
	require.NoError(t, err)
	raw, _, err := zk.Connect([]string{address}, 10*time.Second, zk.WithLogger(debugLogger{}))
	require.NoError(t, err)
	t.Cleanup(raw.Close)
	require.NoError(t, raw.AddAuth("digest", []byte(digestUser+":"+vault.password)))
	return raw
}

func deleteRaw(t *testing.T, raw *zk.Conn, znode string) {
	t.Helper()
	names, _, err := raw.Children(znode)
	require.NoError(t, err)
	for _, name := range names {
		deleteRaw(t, raw, znode+"/"+name)
	}
	require.NoError(t, raw.Delete(znode, anyVersion))
}

func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func testTakeover(t *testing.T, open opener) {
	first, second := open.must(t), open.must(t)
	first.Hold("node", []byte("first"))
	waitForData(t, first, "node", "first")
	neverMissing(t, first, "node", func() {
		second.Hold("node", []byte("second"))
		taken := waitForData(t, first, "node", "second")

		first.Hold("node", []byte("first again"))
		settle(t, first)
		assert.Equal(t, taken, get(t, first, "node"), "the first holder fought back")
	})

	second.Release("node")
	waitForData(t, second, "node", "first again")

	second.Hold("node", []byte("second"))
	taken := waitForData(t, first, "node", "second")
	first.Release("node")
	settle(t, first)
	assert.Equal(t, taken, get(t, first, "node"), "the first holder released what was not its own")
	require.NoError(t, second.Close())
	waitForNo(t, first, "node")
}

// neverMissing fails the test if a snapshot lacks path while action runs.
func neverMissing(t *testing.T, s Store, path string, action func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var watcher errgroup.Group
	watcher.Go(func() error {
		for ctx.Err() == nil {
			snapshot, outdated := s.Snapshot()
			if _, ok := snapshot.Get(path); !ok {
				return fmt.Errorf("a snapshot lacked %s", path)
			}
			select {
			case <-outdated:
			case <-ctx.Done():
			}
		}
		return nil
	})
	action()
	cancel()
	require.NoError(t, watcher.Wait())
}

// testMirrorsAgree has clients make and delete the same few entries at once, and compares each with a fresh mirror.
func testMirrorsAgree(t *testing.T, open opener) {
	paths := []string{"a", "a/a", "a/b", "a/a/a", "b", "b/a"}
	clients := []Store{open.must(t), open.must(t), open.must(t)}
	for round := range uint64(10) {
		var writers errgroup.Group
		for writer := range uint64(9) {
			s, random := clients[writer%3], rand.New(rand.NewPCG(round, writer))
			writers.Go(func() error {
				for range 15 {
					// Most of these are refused, which does not matter.
					path := paths[random.IntN(len(paths))]
					switch entry, _ := now(s).Get(path); random.IntN(4) {
					case 0:
						_ = s.Delete(t.Context(), path)
					case 1:
						_ = s.Update(t.Context(), path, fmt.Append(nil, random.Int()), entry.Version)
					default:
						_ = s.Create(t.Context(), path, nil)
					}
				}
				return nil
			})
		}
		require.NoError(t, writers.Wait())
		fresh := open.must(t)
		for _, s := range clients {
			waitFor(t, s, "the mirror to agree", func(snapshot *Snapshot) bool {
				return assert.ObjectsAreEqual(now(fresh).entries, snapshot.entries)
			})
		}
		require.NoError(t, fresh.Close())
	}
}

// testLargeSubtree has paths that add up to more than one request holds.
func testLargeSubtree(t *testing.T, open opener) {
	s, parent := open.must(t), strings.Repeat("x", 600)
	createMany(t, s, parent, 2000)
	other := open.must(t)
	assert.Equal(t, now(s).Children(parent), now(other).Children(parent))
	assert.Len(t, now(other).Children(parent), 2000)

	require.NoError(t, s.Delete(t.Context(), parent))
	assert.Empty(t, now(s).entries)
	waitForNo(t, other, parent)
}

func testNewerFormat(t *testing.T, open opener, raw *zk.Conn) {
	running := open.must(t)
	before, err := raw.Set(zkRoot, []byte(newerHeader), anyVersion)
	require.NoError(t, err)

	waitForOnline(t, running, false)
	_, err = open(secret)
	assert.ErrorIs(t, err, ErrNewerFormat)
	_, after, err := raw.Get(zkRoot)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func testForeignEntries(t *testing.T, open opener, raw *zk.Conn) {
	s := open.must(t)
	create(t, s, "c", "c/a")
	sealed, _, err := raw.Get(zkRoot + "/c/a")
	require.NoError(t, err)
	for name, data := range map[string][]byte{"copied": sealed, "empty": nil, "%zz": nil} {
		_, err := raw.Create(zkRoot+"/c/"+name, data, zk.FlagPersistent, zk.WorldACL(zk.PermAll))
		require.NoError(t, err)
	}
	create(t, s, "c/b")
	assert.Equal(t, []string{"a", "b"}, now(s).Children("c"))
	require.NoError(t, s.Delete(t.Context(), "c"))
}

func testProtection(t *testing.T, open opener, raw, stranger *zk.Conn) {
	s := open.must(t)
	require.NoError(t, s.Create(t.Context(), "camera", []byte("hunter2")))
	s.Hold("held", []byte("hunter2"))
	waitForData(t, s, "held", "hunter2")
	for _, znode := range []string{zkRoot, zkRoot + "/camera", zkRoot + "/held"} {
		data, _, err := raw.Get(znode)
		require.NoError(t, err)
		assert.NotContains(t, string(data), "hunter2")
		_, _, err = stranger.Get(znode)
		assert.ErrorIs(t, err, zk.ErrNoAuth)
		_, err = stranger.Set(znode, nil, anyVersion)
		assert.ErrorIs(t, err, zk.ErrNoAuth)
	}
	assert.ErrorIs(t, stranger.Delete(zkRoot+"/camera", anyVersion), zk.ErrNoAuth)
}

func TestOpenZooKeeperExplainsFailure(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	address := deadAddress(t)
	_, err := OpenZooKeeper(ctx, []string{address}, secret)
	assert.ErrorIs(t, err, ErrUnavailable)
	assert.ErrorContains(t, err, address)

	for _, servers := range [][]string{nil, {""}, {"127.0.0.1:port"}, {"zk://127.0.0.1:1"}} {
		_, err := OpenZooKeeper(ctx, servers, secret)
		assert.ErrorContains(t, err, "HOST:PORT")
	}
}
