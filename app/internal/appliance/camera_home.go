package appliance

import (
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// cameras are those whose home this appliance is.
type cameras struct {
	// changing is held while cameras start and stop, which takes too long to hold up a reader.
	changing sync.Mutex
	closed   bool
	budget   *camera.Budget

	mu sync.Mutex
	// running is replaced, never changed.
	running map[string]runningCamera
}

type runningCamera struct {
	*camera.Camera
	topology *nimbus.TopologyView
	record   cameraRecord
}

// status has what only the running camera knows.
func (r runningCamera) status() (status api.Camera) {
	r.Describe(&status)
	return status
}

func (c *cameras) all() map[string]runningCamera {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.running
}

func (c *cameras) replace(running map[string]runningCamera) (before map[string]runningCamera) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, c.running = c.running, running
	return before
}

// finishingTime keeps the whole shutdown within five seconds.
const finishingTime = 2 * time.Second

func (c *cameras) close() {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.closed = true
	var closing sync.WaitGroup
	for _, running := range c.replace(nil) {
		closing.Go(func() { running.Finish(finishingTime) })
	}
	closing.Wait()
}

// reconcileCameras runs exactly the cameras that the store gives this home.
func (a *Appliance) reconcileCameras() {
	a.cameras.changing.Lock()
	defer a.cameras.changing.Unlock()
	if a.cameras.closed {
		return
	}
	before, after := a.cameras.all(), map[string]runningCamera{}
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.Topologies {
			if topology.Placement.Home != a.id {
				continue
			}
			running, err := a.runCamera(topology, before[topology.Name])
			if err != nil {
				slog.Error("a camera cannot start", "camera", topology.Name, "error", err)
				continue
			}
			after[topology.Name] = running
		}
	}
	a.cameras.replace(after)

	// Connections are cut only now, when the old keys can let nobody back in.
	for name, old := range before {
		now := after[name]
		if now.Camera != old.Camera {
			old.Close()
			continue
		}
		if now.record.PublishKey != old.record.PublishKey {
			now.CutPublisher()
		}
		if now.record.ViewerKey != old.record.ViewerKey {
			now.CutViewers()
		}
	}
}

// runCamera keeps the running camera unless it has become another.
func (a *Appliance) runCamera(topology *nimbus.TopologyView, old runningCamera) (runningCamera, error) {
	now := runningCamera{topology: topology, record: recordOf(topology.Submission)}
	if old.Camera != nil && old.topology.Created == topology.Created && !old.record.needsRestart(now.record) {
		if now.Camera = old.Camera; !reflect.DeepEqual(old.record.Config, now.record.Config) {
			now.Configure(a.settingsOf(now))
		}
		if !reflect.DeepEqual(old.topology.Assignment(), topology.Assignment()) {
			now.Reassign(topology.Assignment())
		}
		return now, nil
	}
	pull, err := now.record.stream()
	if err != nil {
		return now, err
	}
	detector, _ := assets.Detector()
	now.Camera, err = camera.Start(camera.Config{
		Topology: topology.Topology, Assignment: topology.Assignment(), Detector: detector,
		Settings: a.settingsOf(now), Pull: pull, Home: a.home, Journal: a.journal.of(topology.Cluster), Budget: a.cameras.budget,
		Workers: camera.Workers{Render: child.Render, Snapshot: child.Snapshot, WithOpus: child.WithOpus},
	})
	return now, err
}

func (a *Appliance) settingsOf(running runningCamera) camera.Settings {
	record := running.record
	detection := record.settings()
	areas, err := config.Areas(record.Config)
	// The store may have been written by another build. A private camera without care is wholly blurred.
	detection.Careful = detection.Careful && canHideFaces() && err == nil
	return camera.Settings{
		Policy: video.Policy{
			Settings: detection, MaxDelay: record.maxDelay(), Priority: record.Config.Priority,
			Allows: a.gate(running.topology.Cluster, running.topology.Name),
		},
		Steady:  a.steady(running.topology.Cluster, running.topology.Name),
		Private: record.private(), Areas: areas, Sound: config.IsOn(record.Config.Sound),
	}
}
