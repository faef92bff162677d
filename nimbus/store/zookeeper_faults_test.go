package store

import (
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	link := startRelay(t, server.Addr, 0)
	near, far := zooKeeperOpener(server.Addr).must(t), zooKeeperOpener(link.address).must(t)
	create(t, near, "nimbus", "changed", "deleted")
	far.Hold("nimbus/far", nil)
	first := waitForData(t, near, "nimbus/far", "")
	near.Hold("nimbus/near", nil)
	waitForData(t, far, "nimbus/near", "")

	// A dropped connection costs neither the session nor the changes made meanwhile.
	link.cut()
	waitForOnline(t, far, false)
	link.mend()
	require.NoError(t, near.Update(t.Context(), "changed", []byte("new"), 0))
	require.NoError(t, near.Delete(t.Context(), "deleted"))
	waitForData(t, far, "changed", "new")
	waitForNo(t, far, "deleted")
	assert.Equal(t, first, get(t, far, "nimbus/far"))

	// To the server, a client that stays away is one that was killed.
	link.cut()
	waitForNo(t, near, "nimbus/far")
	link.mend()
	waitForData(t, far, "nimbus/far", "")
	leader, epoch := now(far).Leader("nimbus")
	assert.Equal(t, "near", leader)
	assert.Greater(t, epoch, first.Created)
}

func BenchmarkZooKeeperOverSlowLink(b *testing.B) {
	const entries, roundTrip = 3000, 300 * time.Millisecond
	server := zktest.Start(b)
	createMany(b, zooKeeperOpener(server.Addr).must(b), "c", entries)
	open := zooKeeperOpener(startRelay(b, server.Addr, roundTrip/2).address)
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

// relay is a network link that delays what it carries, and can be cut.
type relay struct {
	address string

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func startRelay(tb testing.TB, target string, delay time.Duration) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	r := &relay{address: listener.Addr().String()}
	tb.Cleanup(func() {
		require.NoError(tb, listener.Close())
		r.cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.connect(client, target, delay)
		}
	}()
	return r
}

func (r *relay) connect(client net.Conn, target string, delay time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.down {
		if server, err := net.Dial("tcp", target); err == nil {
			r.conns = append(r.conns, client, server)
			go carry(server, client, delay)
			go carry(client, server, delay)
			return
		}
	}
	_ = client.Close()
}

func carry(to, from net.Conn, delay time.Duration) {
	type packet struct {
		due  time.Time
		data []byte
	}
	inFlight := make(chan packet, 4096)
	go func() {
		defer close(inFlight)
		for {
			data := make([]byte, 4096)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			inFlight <- packet{time.Now().Add(delay), data[:n]}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data)
	}
	_ = to.Close()
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.down, r.conns = true, nil
}

func (r *relay) mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = false
}
