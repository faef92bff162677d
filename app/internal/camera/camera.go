// Package camera runs one camera on its home appliance: its connection, its topology, its playout
// and all that viewers get of it.
package camera

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Config is what a camera starts with.
type Config struct {
	Topology   pipeline.Topology
	Assignment pipeline.Assignment
	Settings   Settings
	// Pull connects to the camera, and is nil for one that pushes.
	Pull    codec.Stream
	Home    *pipeline.Worker
	Journal Journal
	Budget  *Budget
	Workers Workers
	// Detector names the build's model.
	Detector string
}

// Settings are what may change while a camera runs.
type Settings struct {
	Policy video.Policy
	// Steady, if not nil, must also allow a worker while the feed cannot be cut.
	Steady func(worker, codec string) bool
	// Private lets only blurred video out. Unless the policy is careful, it is all wholly blurred.
	Private bool
	// Areas are blurred too while the camera is private.
	Areas []render.Area
	Sound bool
}

// Workers do the work that needs native code, each as the function of that name in package child.
type Workers struct {
	Render   func(ctx context.Context, options render.Options, inputs <-chan render.Input, deliver func(codec.AccessUnit)) error
	Snapshot func(ctx context.Context, options render.Options, gop []render.Input) ([]byte, error)
	WithOpus func(codec.Stream) codec.Stream
}

// Journal is the cluster's record of what happens. Its methods must not block.
type Journal interface {
	NodeName(id string) string
	Event(kind api.EventKind, message string)
	GOP(api.GOP)
}

// Camera is a running camera.
type Camera struct {
	name     string
	journal  Journal
	feed     *video.Feed
	wideShot *wideShot
	job      *pipeline.Job
	playout  *playout
	history  render.History
	gate     *gate
	audience *audience
	workers  Workers
	results  *broadcast[[]byte]
	findings *broadcast[video.Result]
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	soundOn   atomic.Bool
	soundRate meter
	signal    signal

	// receiving is held by the connection whose units are being taken, and guards timeline.
	receiving sync.Mutex
	timeline  codec.Timeline

	mu        sync.Mutex
	status    status
	publisher *publisher
	// redial ends the connection to a camera that is pulled.
	redial context.CancelCauseFunc
	// reconfigured is closed to end the wait that follows that connection.
	reconfigured chan struct{}
}

// Start starts the camera's topology and, if it is pulled, connects to it.
func Start(config Config) (*Camera, error) {
	c := &Camera{
		name: config.Topology.Name, journal: config.Journal, workers: config.Workers,
		audience: &audience{budget: config.Budget}, results: newBroadcast[[]byte](), findings: newBroadcast[video.Result](),
		status: status{state: api.CameraWaiting},
	}
	c.feed = video.NewFeed(c.policy(config.Settings), (*observer)(c))
	c.wideShot = &wideShot{feed: c.feed, detector: config.Detector, policy: c.policy(config.Settings)}
	job, err := config.Home.Start(config.Topology, config.Assignment, c.feed.Registry(), c.reportTask)
	if err != nil {
		return nil, err
	}
	c.job = job
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.gate = newGate(c.ctx, privacyOf(config.Settings))
	c.playout = newPlayout(config.Settings.Policy.MaxDelay, c.gate.show)
	c.soundOn.Store(config.Settings.Sound)
	c.running.Go(func() { c.playout.run(c.ctx) })
	if config.Pull != nil {
		c.status.state = api.CameraConnecting
		c.running.Go(func() { c.keepPulling(config.Pull) })
	}
	return c, nil
}

// Configure changes the settings, and keeps the publisher. Turning privacy on cuts every viewer off.
// It is for one goroutine at a time.
func (c *Camera) Configure(settings Settings) {
	// The gate must never take a GOP for careful that was not, so care starts before it knows and ends after.
	if privacy := privacyOf(settings); privacy.careful {
		c.wideShot.setPolicy(c.policy(settings))
		c.gate.set(privacy)
	} else {
		c.gate.set(privacy)
		c.wideShot.setPolicy(c.policy(settings))
	}
	c.signal.wantKey()
	soundWasOn := c.soundOn.Swap(settings.Sound)
	c.playout.configure(settings)

	c.mu.Lock()
	defer c.mu.Unlock()
	if soundWasOn != settings.Sound && c.redial != nil {
		c.redial(errRedial) // Sound is asked for, or not, as a connection is made.
	}
	if c.reconfigured != nil {
		close(c.reconfigured)
		c.reconfigured = nil
	}
}

// Reassign moves the camera's tasks, or pauses or resumes them.
func (c *Camera) Reassign(assignment pipeline.Assignment) { c.job.Reassign(assignment) }

// Tasks returns the counters of the camera's tasks.
func (c *Camera) Tasks() []pipeline.TaskStats { return c.job.Stats() }

// resultsQueue is over half a minute of results.
const resultsQueue = 2048

// Results yields a JSON line for each frame from now on. It closes when ctx ends, the camera stops,
// or the reader is so far behind that it would miss one.
func (c *Camera) Results(ctx context.Context) <-chan []byte {
	return c.results.subscribe(ctx, resultsQueue)
}

// CutViewers ends every viewing.
func (c *Camera) CutViewers() { c.gate.cut() }

// Close disconnects the camera, its viewers and its readers.
func (c *Camera) Close() { c.Finish(0) }

// Finish is Close, after waiting at most this long for the results of the frames that have arrived.
func (c *Camera) Finish(patience time.Duration) {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.running.Wait()
	c.feed.End()
	select {
	case <-c.job.Done():
	case <-time.After(patience):
	}
	c.job.Stop()
	c.results.close()
	c.findings.close()
}

func (c *Camera) reportTask(failure *pipeline.TaskError) {
	c.journal.Event(api.EventFailure,
		fmt.Sprintf("%s on %s was restarted: %s", failure.Component, c.journal.NodeName(failure.Worker), failure.Message))
}

func (c *Camera) log() *slog.Logger { return slog.With("camera", c.name) }
