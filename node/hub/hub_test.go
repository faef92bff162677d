package hub

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// rig is a hub and one real supervisor, in virtual time.
type rig struct {
	hub           *Hub
	interruptions chan string
	ended         chan error

	mu      sync.Mutex
	changes []ChangeKind
	health  node.Health
	status  node.Status
	verdict error
	link    net.Conn
	worker  net.Conn
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) Admit(string, node.Hello) error { return nil }
func (r *rig) Changed(_ Node, change Change) {
	r.locked(func() { r.changes = append(r.changes, change.Kind) })
}

func (r *rig) Try(context.Context, Node) (speed float64, err error) {
	r.locked(func() { err = r.verdict })
	return 50, err
}

type process struct{ net.Conn }

func (process) Wait() error { return errors.New("it was killed") }

func startRig(t *testing.T, verdict error) *rig {
	r := &rig{interruptions: make(chan string), ended: make(chan error, 1), verdict: verdict}
	home := pipeline.NewWorker("home", 0, nil)
	r.hub = New(home, r)
	var running sync.WaitGroup
	t.Cleanup(func() {
		running.Wait()
		home.Close()
	})
	config := node.Config{
		Hello: node.Hello{Executors: 1, BatteryFloor: 20}, Interruptions: r.interruptions, Log: slog.New(slog.DiscardHandler),
		Dial: func(context.Context, string) (io.ReadWriteCloser, error) {
			near, far := net.Pipe()
			r.locked(func() { r.link = near })
			running.Go(func() { r.hub.Serve(far, "phone") })
			return near, nil
		},
		StartWorker: func() (node.Process, error) {
			near, far := net.Pipe()
			r.locked(func() { r.worker = far })
			running.Go(func() {
				worker := pipeline.NewWorker("phone", 1, nil)
				defer worker.Close()
				node.ServeWorker(worker, far, nil)
			})
			return process{near}, nil
		},
		ReadHealth: func() (health node.Health) {
			r.locked(func() { health = r.health })
			return health
		},
		Observe: func(status node.Status) { r.locked(func() { r.status = status }) },
	}
	running.Go(func() { r.ended <- node.Supervise(t.Context(), config) })
	return r
}

// after returns the changes that follow from something.
func (r *rig) after(do func()) (changes []ChangeKind) {
	r.locked(do)
	time.Sleep(3 * time.Second)
	r.locked(func() { changes, r.changes = r.changes, nil })
	return changes
}

func TestANodeComesBackFromEveryInterruption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, nil)
		require.Equal(t, []ChangeKind{Joined, Ready}, r.after(func() {}))
		require.Equal(t, []ChangeKind{Crashed, Ready}, r.after(func() { _ = r.worker.Close() }))
		require.Equal(t, []ChangeKind{Lost, Joined, Ready}, r.after(func() { _ = r.link.Close() }))

		r.interruptions <- "its screen is locked"
		require.Equal(t, []ChangeKind{Rested}, r.after(func() {}))
		require.Equal(t, []ChangeKind{Lost, Joined, Rested}, r.after(func() { _ = r.link.Close() }))
		require.Equal(t, "its screen is locked", r.hub.Nodes()["phone"].Resting)
		r.interruptions <- ""
		require.Equal(t, []ChangeKind{Ready}, r.after(func() {}))
	})
}

func TestANodeRestsAtItsBatteryFloorUntilItIsPluggedIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, nil)
		require.Equal(t, []ChangeKind{Joined, Ready}, r.after(func() { r.health.Battery = new(21.0) }))
		require.Equal(t, []ChangeKind{Rested}, r.after(func() { r.health.Battery = new(20.0) }))
		r.hub.Tell("phone", node.Duty{Frames: 7})
		require.Empty(t, r.after(func() {}))
		want := node.Status{Links: 1, Resting: "its battery is down to its floor of 20%", Duty: node.Duty{Frames: 7}}
		require.Equal(t, []ChangeKind{Ready}, r.after(func() {
			require.Equal(t, want, r.status)
			r.health.Charging = true
		}))
	})
}

func TestANodeThatFailsItsTrialIsToldWhyAndStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusal := &node.Refusal{Reason: "wrong answers"}
		r := startRig(t, refusal)
		require.Equal(t, []ChangeKind{Joined, Unfit, Left}, r.after(func() {}))
		require.Equal(t, refusal, <-r.ended)
	})
}

func TestANodeKeepsItsCountButNotItsShareOfAnApplianceThatHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, nil)
		r.after(func() {})
		r.hub.Tell("phone", node.Duty{Frames: 7, Share: 0.5})
		r.after(func() {})
		r.after(func() { require.Equal(t, node.Status{Links: 1, Duty: node.Duty{Frames: 7, Share: 0.5}}, r.status) })
		r.hub.Close()
		r.after(func() {})
		r.after(func() { require.Equal(t, node.Status{Duty: node.Duty{Frames: 7}}, r.status) })
	})
}
