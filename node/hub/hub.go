// Package hub is an appliance's end of its nodes' links.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

const (
	// Until a node is admitted it may cost no more than these.
	maxHello     = 4 << 10
	helloTimeout = 10 * time.Second
)

// Host is the appliance that a hub works for.
type Host interface {
	// Admit decides on a node that speaks this protocol. An error that is no [*node.Refusal] is temporary.
	Admit(id string, hello node.Hello) error
	// Try checks a node's new worker, which has no other work yet, and returns the speed of one executor.
	// An error dismisses the node, as for Admit.
	Try(ctx context.Context, n Node) (speed float64, err error)
	// Changed is called, one call at a time, whenever a node's state changes. It must not block
	// or call the hub.
	Changed(Node, Change)
}

// Node is a connected node.
type Node struct {
	ID string
	node.Hello
	Health node.Health
	// Working is false while its worker is down, on trial or suspect.
	Working bool
	// Starting is true from when it joins until its first worker has passed its trial, and again for each later one.
	Starting bool
	// Resting is why the node has stopped its worker, in its own words.
	Resting   string
	RoundTrip time.Duration
}

// OnBattery counts a browser that will not say, which is what iPhones do.
func (n Node) OnBattery() bool {
	return !n.Health.Charging && (n.Health.Battery != nil || n.Kind == node.Browser)
}

// Charge is the points of battery above the node's floor. A battery that cannot be read counts as half full.
func (n Node) Charge() float64 {
	const half = 50
	return *cmp.Or(n.Health.Battery, new(float64(half))) - float64(n.BatteryFloor)
}

// Change is something that happened to a node.
type Change struct {
	Kind  ChangeKind
	Cause error
}

// ChangeKind sorts changes. A node's first is Joined, and its last is Left or Lost.
type ChangeKind int

// The kinds of change.
const (
	Joined ChangeKind = iota
	Ready
	Suspect
	Recovered
	Crashed
	Rested
	Unfit
	Left
	Lost
)

// Hub attaches the workers of admitted nodes to the appliance's own.
type Hub struct {
	home *pipeline.Worker
	host Host

	mu       sync.Mutex
	sessions map[string]*session
	site     node.Site
	closed   bool
}

// New returns a hub with no nodes.
func New(home *pipeline.Worker, host Host) *Hub {
	return &Hub{home: home, host: host, sessions: map[string]*session{}}
}

// Serve runs the link of the node that has proved this id, until it ends.
func (h *Hub) Serve(stream io.ReadWriteCloser, id string) {
	conn := link.New(stream, maxHello)
	defer conn.Close()
	timeout := time.AfterFunc(helloTimeout, func() { conn.Fail(link.ErrSilent) })
	hello, err := h.admit(conn, id)
	timeout.Stop()
	if err != nil {
		conn.Channel(node.ControlChannel).SendJSON(node.Control{Refusal: refusalFor(err)})
		return
	}
	conn.SetLimit(link.MaxMessage)
	conn.KeepAlive(pipeline.LostAfter)
	if s := h.open(conn, Node{ID: id, Hello: hello, Starting: true}); s != nil {
		s.run()
	}
}

func refusalFor(err error) *node.Refusal {
	if refusal, ok := errors.AsType[*node.Refusal](err); ok {
		return refusal
	}
	return &node.Refusal{Reason: err.Error(), Temporary: true}
}

func (h *Hub) admit(conn *link.Conn, id string) (hello node.Hello, err error) {
	_, message, err := conn.Receive()
	if err != nil {
		return hello, err
	}
	// Another version's other fields may not parse, and its number is then the thing to report.
	err = json.Unmarshal(message, &hello)
	switch {
	case hello.Protocol != node.ProtocolVersion:
		return hello, &node.Refusal{Reason: fmt.Sprintf(
			"it speaks protocol version %d and the appliance speaks %d; run the same version of mobilestorm on both",
			hello.Protocol, node.ProtocolVersion)}
	case err != nil:
		return hello, &node.Refusal{Reason: "its greeting is malformed: " + err.Error()}
	case hello.Executors < 1 || hello.Executors > node.MaxExecutors:
		return hello, &node.Refusal{Reason: fmt.Sprintf("it must offer from 1 to %d executors", node.MaxExecutors)}
	}
	return hello, h.host.Admit(id, hello)
}

// open replaces any earlier session of the same node, which may not have noticed yet that it is dead.
func (h *Hub) open(conn *link.Conn, info Node) *session {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil
	}
	if earlier := h.sessions[info.ID]; earlier != nil {
		earlier.end(errors.New("it connected again"))
		earlier.conn.Fail(link.ErrClosed)
	}
	s := &session{hub: h, conn: conn, info: info, asked: map[uint64]chan []byte{}, ended: make(chan struct{})}
	h.sessions[info.ID] = s
	s.tell(node.Control{Site: &h.site})
	h.host.Changed(info, Change{Kind: Joined})
	return s
}

// Nodes returns the connected nodes by id.
func (h *Hub) Nodes() map[string]Node {
	h.mu.Lock()
	defer h.mu.Unlock()
	nodes := make(map[string]Node, len(h.sessions))
	for id, s := range h.sessions {
		info := s.info
		if s.peer != nil {
			info.RoundTrip = s.peer.Health().RoundTrip
		}
		nodes[id] = info
	}
	return nodes
}

// Announce tells every node, now and later, the addresses of the site's other appliances.
func (h *Hub) Announce(others []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.Equal(others, h.site.Others) {
		return
	}
	h.site.Others = others
	for _, s := range h.sessions {
		s.tell(node.Control{Site: &h.site})
	}
}

// Tell gives a node its duty, unless that is what it was last told.
func (h *Hub) Tell(id string, duty node.Duty) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sessions[id]; s != nil && s.duty != duty {
		s.duty = duty
		s.tell(node.Control{Duty: &duty})
	}
}

// Dismiss takes a node's work away at once, and tells it why.
func (h *Hub) Dismiss(id string, refusal *node.Refusal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sessions[id]; s != nil {
		s.dismiss(refusal)
	}
}

// Close ends every link. The nodes will come back when they can.
func (h *Hub) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for _, s := range h.sessions {
		s.conn.Fail(link.ErrClosed)
	}
}
