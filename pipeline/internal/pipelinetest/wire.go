// Package pipelinetest joins workers in one process by links that a test can hold up or break.
package pipelinetest

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Wire is a link between a home and a worker. Everything on it is turned into bytes, as between processes.
type Wire struct {
	// Peer is the worker as the home sees it.
	Peer *pipeline.Peer
	// Bytes counts what has crossed, either way.
	Bytes atomic.Int64

	home     *pipeline.Peer
	up, down direction
	mu       sync.Mutex
	changed  sync.Cond
	held     bool
	broken   bool
	running  sync.WaitGroup
}

type direction struct {
	wire  *Wire
	queue [][]byte
}

// Connect attaches the worker of this name to the home.
func Connect(home, worker *pipeline.Worker, name string) *Wire {
	w := &Wire{}
	w.changed.L, w.up.wire, w.down.wire = &w.mu, w, w
	w.home = worker.Serve(&w.up)
	w.Peer = home.Attach(name, &w.down, func() {})
	w.running.Go(func() { w.up.carry(w.Peer) })
	w.running.Go(func() { w.down.carry(w.home) })
	return w
}

func (d *direction) Send(head, body []byte) error {
	w := d.wire
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken {
		return io.ErrClosedPipe
	}
	w.Bytes.Add(int64(len(head) + len(body)))
	d.queue = append(d.queue, slices.Concat(head, body))
	w.changed.Broadcast()
	return nil
}

func (d *direction) carry(to *pipeline.Peer) {
	w := d.wire
	for {
		w.mu.Lock()
		for !w.broken && (w.held || len(d.queue) == 0) {
			w.changed.Wait()
		}
		if w.broken {
			w.mu.Unlock()
			return
		}
		message := d.queue[0]
		d.queue = d.queue[1:]
		w.mu.Unlock()
		if err := to.Receive(message); err != nil {
			panic(err)
		}
	}
}

// Hold keeps messages back, or lets them go on.
func (w *Wire) Hold(held bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held = held
	w.changed.Broadcast()
}

// Break ends the link, with the loss of what is on it. The home is given the cause.
func (w *Wire) Break(cause error) {
	w.mu.Lock()
	w.broken = true
	w.changed.Broadcast()
	w.mu.Unlock()
	w.running.Wait()
	w.Peer.Close(cause)
	w.home.Close(cause)
}
