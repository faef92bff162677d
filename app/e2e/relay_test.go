package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node/trust"
)

// relay stands for the network between two processes: it counts, delays and holds up what crosses it.
type relay struct {
	address string
	target  atomic.Pointer[string]
	bytes   atomic.Int64
	// cut is write-locked while nothing gets through. Connections stay open, as when Wi-Fi goes.
	cut sync.RWMutex
}

func startRelay(tb testing.TB, target string, delay time.Duration) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	r := &relay{address: listener.Addr().String()}
	r.target.Store(&target)
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", *r.target.Load())
			if err != nil {
				_ = near.Close()
				continue
			}
			go r.carry(near, far, delay)
			go r.carry(far, near, delay)
		}
	}()
	return r
}

func (r *relay) carry(from io.Reader, to io.WriteCloser, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1024)
	defer close(inFlight)
	go func() {
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			r.cut.RLock()
			_, _ = to.Write(p.data)
			r.cut.RUnlock()
		}
		r.cut.RLock()
		defer r.cut.RUnlock()
		_ = to.Close()
	}()
	for {
		data := make([]byte, 16<<10)
		n, err := from.Read(data)
		if err != nil {
			return
		}
		r.bytes.Add(int64(n))
		inFlight <- packet{data[:n], time.Now().Add(delay)}
	}
}

// addNodeBehindRelay joins a node whose link the test can watch and cut.
func (a *appliance) addNodeBehindRelay(name string) (*process, *relay) {
	joinURL := a.cluster().JoinURL
	invitation, err := trust.ParseInvitation(joinURL)
	require.NoError(a.tb, err)
	network := startRelay(a.tb, invitation.Address, 0)
	node := startNode(a.tb, strings.Replace(joinURL, invitation.Address, network.address, 1), name)
	a.waitForWorker(name)
	return node, network
}

func freePort(tb testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
