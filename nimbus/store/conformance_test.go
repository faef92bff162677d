package store

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// conformance is what both kinds of store do alike. Each test gets a store that was never opened.
var conformance = map[string]func(*testing.T, opener){
	"writes show at once":                 testWrites,
	"refusals":                            testRefusals,
	"snapshots never change":              testSnapshots,
	"any name":                            testNames,
	"the oldest holder leads":             testElection,
	"a hold follows its parent":           testHoldFollowsParent,
	"a hold leaves a lasting entry alone": testHoldAndLastingEntry,
	"only lasting entries last":           testReopen,
	"no update is lost":                   testConcurrentUpdates,
	"wrong secret":                        testWrongSecret,
	"closed":                              testClosed,
}

func TestEmbeddedConformance(t *testing.T) {
	for name, test := range conformance {
		t.Run(name, func(t *testing.T) { test(t, embeddedOpener(t.TempDir())) })
	}
}

func testWrites(t *testing.T, open opener) {
	s := open.must(t)
	assert.True(t, now(s).Online)
	create(t, s, "c", "c/z", "c/a", "c/m", "c/a/deep", "c2")
	assert.Equal(t, []string{"c", "c2"}, now(s).Children(""))

	before := get(t, s, "c/z")
	require.NoError(t, s.Update(t.Context(), "c/z", []byte("new"), before.Version))
	assert.Equal(t, Entry{Data: []byte("new"), Version: before.Version + 1, Created: before.Created}, get(t, s, "c/z"))
	assert.Equal(t, []string{"z", "a", "m"}, now(s).Children("c"))

	require.NoError(t, s.Delete(t.Context(), "c/a"))
	create(t, s, "c/a")
	assert.Equal(t, []string{"z", "m", "a"}, now(s).Children("c"))
	assert.Empty(t, now(s).Children("c/a"))

	require.NoError(t, s.Delete(t.Context(), "c"))
	assert.Equal(t, []string{"c2"}, now(s).Children(""))
	assert.Len(t, now(s).entries, 1)
}

func testRefusals(t *testing.T, open opener) {
	s, ctx := open.must(t), t.Context()
	create(t, s, "a")
	s.Hold("held", nil)
	waitForData(t, s, "held", "")

	assert.ErrorIs(t, s.Create(ctx, "a", nil), ErrExists)
	assert.ErrorIs(t, s.Create(ctx, "held", nil), ErrExists)
	assert.ErrorIs(t, s.Create(ctx, "none/a", nil), ErrNotFound)
	assert.ErrorIs(t, s.Create(ctx, "held/a", nil), ErrHeld)
	assert.ErrorIs(t, s.Update(ctx, "held", nil, 0), ErrHeld)
	assert.ErrorIs(t, s.Update(ctx, "none", nil, 0), ErrNotFound)
	assert.ErrorIs(t, s.Delete(ctx, "none"), ErrNotFound)
	for _, version := range []int64{1, -1, 1 << 32} {
		assert.ErrorIs(t, s.Update(ctx, "a", nil, version), ErrChanged)
	}
	for _, path := range []string{"", "/a", "a/", "a//b", "\xff", strings.Repeat("x", MaxPathSize+1)} {
		assert.ErrorIs(t, s.Create(ctx, path, nil), ErrBadPath)
		assert.ErrorIs(t, s.Delete(ctx, path), ErrBadPath)
	}
	assert.ErrorIs(t, s.Update(ctx, "a", make([]byte, MaxDataSize+1), 0), ErrTooLarge)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	assert.ErrorIs(t, s.Delete(cancelled, "a"), context.Canceled)
	assert.Equal(t, "a", string(get(t, s, "a").Data))

	longest, largest := strings.Repeat("é", MaxPathSize/2), bytes.Repeat([]byte{7}, MaxDataSize)
	require.NoError(t, s.Create(ctx, longest, largest))
	assert.Equal(t, largest, get(t, s, longest).Data)
}

func testSnapshots(t *testing.T, open opener) {
	s := open.must(t)
	data := []byte("first")
	create(t, s, "a", "a/1", "a/2")
	require.NoError(t, s.Create(t.Context(), "b", data))
	copy(data, "later")
	old, outdated := s.Snapshot()

	require.ErrorIs(t, s.Create(t.Context(), "a", nil), ErrExists)
	assert.False(t, isClosed(outdated), "nothing has changed")
	require.NoError(t, s.Delete(t.Context(), "a/1"))
	assert.True(t, isClosed(outdated))
	require.NoError(t, s.Update(t.Context(), "b", nil, 0))
	create(t, s, "a/3")

	assert.Equal(t, []string{"1", "2"}, old.Children("a"))
	assert.Equal(t, "first", string(old.entries["b"].Data))
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

var awkwardNames = []string{".", "..", "...", "%2E", "%", "a b+c", "舞台", "🎥", "\x00\n\u009f\uf000\uffff", "zookeeper"}

func testNames(t *testing.T, open opener) {
	s := open.must(t)
	for _, name := range awkwardNames {
		create(t, s, name, name+"/"+name)
	}
	require.NoError(t, s.Close())
	s = open.must(t)
	require.Equal(t, awkwardNames, now(s).Children(""))
	for _, name := range awkwardNames {
		assert.Equal(t, name+"/"+name, string(get(t, s, name+"/"+name).Data))
		require.NoError(t, s.Delete(t.Context(), name))
	}
	assert.Empty(t, now(s).entries)
}

func testElection(t *testing.T, open opener) {
	s := open.must(t)
	create(t, s, "nimbus")
	name, _ := now(s).Leader("nimbus")
	assert.Empty(t, name)
	for _, name := range []string{"z", "a"} {
		s.Hold("nimbus/"+name, nil)
		waitForData(t, s, "nimbus/"+name, "")
	}
	name, firstEpoch := now(s).Leader("nimbus")
	assert.Equal(t, "z", name)

	s.Hold("nimbus/z", []byte("new data"))
	assert.Equal(t, firstEpoch, waitForData(t, s, "nimbus/z", "new data").Created)

	s.Release("nimbus/z")
	s.Hold("nimbus/z", []byte("again"))
	waitForData(t, s, "nimbus/z", "again")
	name, secondEpoch := now(s).Leader("nimbus")
	assert.Equal(t, "a", name)
	assert.Greater(t, secondEpoch, firstEpoch)
}

func testHoldFollowsParent(t *testing.T, open opener) {
	s := open.must(t)
	s.Hold("nodes/a", []byte("here"))
	s.Hold("nodes/a/child", nil)
	s.Hold("nodes/released", nil)
	s.Release("nodes/released")
	settle(t, s)
	assert.Empty(t, now(s).entries)

	create(t, s, "nodes")
	first := waitForData(t, s, "nodes/a", "here")
	require.NoError(t, s.Delete(t.Context(), "nodes/a"))
	assert.Greater(t, waitForData(t, s, "nodes/a", "here").Created, first.Created)

	require.NoError(t, s.Delete(t.Context(), "nodes"))
	assert.Empty(t, now(s).entries)
	create(t, s, "nodes")
	waitForData(t, s, "nodes/a", "here")
	settle(t, s)
	assert.Len(t, now(s).entries, 2)
}

func testHoldAndLastingEntry(t *testing.T, open opener) {
	s := open.must(t)
	create(t, s, "a", "b")
	s.Hold("a", []byte("held"))
	s.Hold("b", []byte("held"))
	s.Release("b")
	settle(t, s)
	assert.Equal(t, "a", string(get(t, s, "a").Data))
	assert.Equal(t, "b", string(get(t, s, "b").Data))

	require.NoError(t, s.Delete(t.Context(), "a"))
	waitForData(t, s, "a", "held")
}

func testReopen(t *testing.T, open opener) {
	s := open.must(t)
	create(t, s, "c", "c/z", "c/a", "gone", "gone/too")
	require.NoError(t, s.Update(t.Context(), "c/z", []byte("new"), 0))
	require.NoError(t, s.Delete(t.Context(), "gone"))
	lasting := now(s)
	s.Hold("c/held", nil)
	held := waitForData(t, s, "c/held", "")
	require.NoError(t, s.Close())

	s = open.must(t)
	assert.Equal(t, lasting.entries, now(s).entries)
	assert.Equal(t, []string{"z", "a"}, now(s).Children("c"))
	s.Hold("c/held", nil)
	assert.Greater(t, waitForData(t, s, "c/held", "").Created, held.Created)
}

func testConcurrentUpdates(t *testing.T, open opener) {
	const writers, increments = 4, 10
	s := open.must(t)
	require.NoError(t, s.Create(t.Context(), "count", []byte("0")))
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			for done := 0; done < increments; {
				entry, _ := now(s).Get("count")
				count, _ := strconv.Atoi(string(entry.Data))
				if err := s.Update(t.Context(), "count", []byte(strconv.Itoa(count+1)), entry.Version); err == nil {
					done++
				} else if !errors.Is(err, ErrChanged) {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, strconv.Itoa(writers*increments), string(get(t, s, "count").Data))
}

func testWrongSecret(t *testing.T, open opener) {
	require.NoError(t, open.must(t).Close())
	_, err := open(otherSecret)
	assert.ErrorIs(t, err, ErrWrongSecret)
	_, err = open([]byte("short"))
	assert.ErrorContains(t, err, "needs 32")
	open.must(t)
}

func testClosed(t *testing.T, open opener) {
	s := open.must(t)
	create(t, s, "a")
	_, outdated := s.Snapshot()
	require.NoError(t, s.Close())

	assert.True(t, isClosed(outdated))
	s.Hold("b", nil)
	assert.False(t, now(s).Online)
	assert.Equal(t, []string{"a"}, now(s).Children(""))
	assert.ErrorIs(t, s.Create(t.Context(), "c", nil), ErrUnavailable)
}
