package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/internal/relaytest"
	"github.com/mobilestorm/mobilestorm/nimbus/store/zktest"
)

func TestZooKeeperOutages(t *testing.T) {
	t.Parallel()
	server := zktest.Start(t)
	open := zooKeeperOpener(server.Addr)
	s, other := open.must(t), open.must(t)
	createMany(t, s, "c", 100)
	s.Hold("c/held", nil)

	// survive returns the held entry from before and after the outage.
	survive := func(name string, begin, end func()) (before, after Entry) {
		s.Hold("c/held", []byte("before "+name))
		s.Hold("c/released", nil)
		before = waitForData(t, other, "c/held", "before "+name)
		waitForData(t, other, "c/released", "")
		waitForData(t, s, "c/held", "before "+name)
		neverMissing(t, s, "c/99", func() {
			neverMissing(t, s, "c/held", func() {
				begin()
				waitForOnline(t, s, false)
				waitForOnline(t, other, false)
				assert.ErrorIs(t, s.Create(t.Context(), "refused", nil), ErrUnavailable, name)
				s.Hold("c/held", []byte(name))
				s.Release("c/released")

				end()
				after = waitForData(t, s, "c/held", name)
			})
		})
		waitForNo(t, other, "c/released")
		create(t, other, name)
		waitForData(t, s, name, name)
		return before, after
	}
	survive("restart", server.Stop, server.Restart)
	before, after := survive("expiry", server.Stop, server.ExpireSessions)
	assert.Greater(t, after.Created, before.Created)
	assert.Equal(t, []string{"c", "restart", "expiry"}, now(s).Children(""))
}

func TestZooKeeperFrozenThenWiped(t *testing.T) {
	t.Parallel()
	server := zktest.Start(t)
	s := zooKeeperOpener(server.Addr).must(t)
	createMany(t, s, "c", 100)
	s.Hold("held", nil)
	waitForData(t, s, "held", "")

	server.Freeze()
	assert.ErrorIs(t, s.Create(t.Context(), "under way", nil), ErrUnavailable)
	assert.Len(t, waitForOnline(t, s, false).Children("c"), 100)
	server.Thaw()
	waitForData(t, s, "held", "")

	// The server is now behind what the client has seen, and hangs up on it without a word.
	server.Wipe()
	waitForNo(t, s, "c")
	waitForData(t, s, "held", "")
	create(t, s, "c")
}

func TestZooKeeperBehindABadLink(t *testing.T) {
	t.Parallel()
	server := zktest.Start(t)
	link := relaytest.Start(t, server.Addr, 0)
	near, far := zooKeeperOpener(server.Addr).must(t), zooKeeperOpener(link.Address).must(t)
	create(t, near, "nimbus", "changed", "deleted")
	far.Hold("nimbus/far", nil)
	first := waitForData(t, near, "nimbus/far", "")
	near.Hold("nimbus/near", nil)
	waitForData(t, far, "nimbus/near", "")

	// A dropped connection costs neither the session nor the changes made meanwhile.
	link.Cut()
	waitForOnline(t, far, false)
	link.Mend()
	require.NoError(t, near.Update(t.Context(), "changed", []byte("new"), 0))
	require.NoError(t, near.Delete(t.Context(), "deleted"))
	waitForData(t, far, "changed", "new")
	waitForNo(t, far, "deleted")
	assert.Equal(t, first, get(t, far, "nimbus/far"))

	// To the server, a client that stays away is one that was killed.
	link.Cut()
	waitForNo(t, near, "nimbus/far")
	link.Mend()
	waitForData(t, far, "nimbus/far", "")
	leader, epoch := now(far).Leader("nimbus")
	assert.Equal(t, "near", leader)
	assert.Greater(t, epoch, first.Created)
}

func BenchmarkZooKeeperOverSlowLink(b *testing.B) {
	const entries, roundTrip = 3000, 300 * time.Millisecond
	server := zktest.Start(b)
	createMany(b, zooKeeperOpener(server.Addr).must(b), "c", entries)
	open := zooKeeperOpener(relaytest.Start(b, server.Addr, roundTrip/2).Address)
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			s := open.must(b)
			require.Len(b, now(s).Children("c"), entries)
			require.NoError(b, s.Close())
		}
	})
	s := open.must(b)
	b.Run("create", func(b *testing.B) {
		for b.Loop() {
			create(b, s, fmt.Sprint("c/", time.Now().UnixNano()))
		}
	})
}
