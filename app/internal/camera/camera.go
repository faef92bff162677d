// Package camera runs one camera on its home appliance: its connection, its topology and its playout.
package camera

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Config is what a camera runs with. A change to it takes a new Camera.
type Config struct {
	Topology   pipeline.Topology
	Assignment pipeline.Assignment
	Policy     video.Policy
	// Pull connects to the camera, and is nil for one that pushes.
	Pull    codec.Stream
	Home    *pipeline.Worker
	Journal Journal
}

// Journal is the cluster's record of what happens. Its methods must not block.
type Journal interface {
	NodeName(id string) string
	Event(kind api.EventKind, message string)
	GOP(api.GOP)
}

// Camera is a running camera.
type Camera struct {
	name    string
	journal Journal
	feed    *video.Feed
	job     *pipeline.Job
	playout *playout
	results *broadcast[[]byte]
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	// receiving is held by the connection whose units are being taken, and guards timeline.
	receiving sync.Mutex
	timeline  codec.Timeline

	mu        sync.Mutex
	status    status
	publisher *publisher
}

// Start starts the camera's topology and, if it is pulled, connects to it.
func Start(config Config) (*Camera, error) {
	c := &Camera{
		name: config.Topology.Name, journal: config.Journal,
		playout: newPlayout(config.Policy.MaxDelay), results: newBroadcast[[]byte](),
		status: status{state: api.CameraWaiting},
	}
	c.feed = video.NewFeed(config.Policy, (*observer)(c))
	job, err := config.Home.Start(config.Topology, config.Assignment, c.feed.Registry(), c.reportTask)
	if err != nil {
		return nil, err
	}
	c.job = job
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.running.Go(func() { c.playout.run(c.ctx) })
	if config.Pull != nil {
		c.status.state = api.CameraConnecting
		c.running.Go(func() { c.keepPulling(config.Pull) })
	}
	return c, nil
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

// View is an [rtc.Viewing] of the camera.
func (c *Camera) View(ctx context.Context) (primer []rtc.Picture, live <-chan rtc.Picture) {
	return c.playout.view(ctx)
}

// CutViewers ends every viewing.
func (c *Camera) CutViewers() { c.playout.viewers.cutAll() }

// Close disconnects the camera, its viewers and its readers.
func (c *Camera) Close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.running.Wait()
	c.job.Stop()
	c.playout.viewers.close()
	c.results.close()
}

func (c *Camera) reportTask(failure *pipeline.TaskError) {
	c.journal.Event(api.EventFailure,
		fmt.Sprintf("%s on %s was restarted: %s", failure.Component, c.journal.NodeName(failure.Worker), failure.Message))
}

func (c *Camera) log() *slog.Logger { return slog.With("camera", c.name) }
