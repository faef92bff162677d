// Package relaytest stands for the network between two processes of a test.
package relaytest

import (
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Relay passes TCP connections on. It counts and delays what crosses it, and can hold that up or cut it.
type Relay struct {
	// Address is where it listens, on loopback.
	Address string

	delay time.Duration
	bytes atomic.Int64
	held  sync.RWMutex

	mu     sync.Mutex
	target string
	cut    bool
	conns  []net.Conn
}

// Start relays to an address until the test ends. The delay is for each direction.
func Start(tb testing.TB, target string, delay time.Duration) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	r := &Relay{Address: listener.Addr().String(), target: target, delay: delay}
	tb.Cleanup(func() {
		require.NoError(tb, listener.Close())
		r.Cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			r.connect(near)
		}
	}()
	return r
}

// Aim changes where new connections go.
func (r *Relay) Aim(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
}

// Bytes counts both directions.
func (r *Relay) Bytes() int64 { return r.bytes.Load() }

// Hold lets nothing through until release is called. Connections stay open, as when Wi-Fi goes.
func (r *Relay) Hold() (release func()) {
	r.held.Lock()
	return r.held.Unlock
}

// Cut closes every connection, and each new one until Mend.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.cut, r.conns = true, nil
}

// Mend undoes Cut.
func (r *Relay) Mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut = false
}

func (r *Relay) connect(near net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.cut {
		if far, err := net.Dial("tcp", r.target); err == nil {
			r.conns = append(r.conns, near, far)
			go r.carry(near, far)
			go r.carry(far, near)
			return
		}
	}
	_ = near.Close()
}

func (r *Relay) carry(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 4096)
	go func() {
		defer close(inFlight)
		for buffer := make([]byte, 16<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			r.bytes.Add(int64(n))
			inFlight <- packet{slices.Clone(buffer[:n]), time.Now().Add(r.delay)}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		r.held.RLock()
		_, _ = to.Write(p.data)
		r.held.RUnlock()
	}
	r.held.RLock()
	defer r.held.RUnlock()
	_ = to.Close()
}
