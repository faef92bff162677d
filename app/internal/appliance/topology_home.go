package appliance

import (
	"fmt"
	"sync"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/app/internal/shipped"
	"github.com/mobilestorm/mobilestorm/nimbus"
)

// usersTopologies are those whose home this appliance is, by [nimbus.TopologyView.Created].
type usersTopologies struct {
	mu      sync.Mutex
	running map[int64]*shipped.Topology
	closed  bool
	closing sync.WaitGroup
}

func (u *usersTopologies) of(topology *nimbus.TopologyView) *shipped.Topology {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.running[topology.Created]
}

// keepOnly does not wait for the rest, whose code may be in the middle of a call.
func (u *usersTopologies) keepOnly(kept map[int64]*shipped.Topology) {
	for created, running := range u.running {
		if kept[created] == nil {
			u.closing.Go(running.Close)
		}
	}
	u.running = kept
}

func (u *usersTopologies) close() {
	u.mu.Lock()
	u.closed = true
	u.keepOnly(nil)
	u.mu.Unlock()
	u.closing.Wait()
}

// reconcileTopologies runs exactly the users' topologies that the store gives this home.
func (a *Appliance) reconcileTopologies() {
	u := &a.topologies
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.closed {
		return
	}
	kept := map[int64]*shipped.Topology{}
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.Shipped {
			if topology.Placement.Home != a.id {
				continue
			}
			running := u.running[topology.Created]
			if running == nil {
				running = a.startTopology(topology)
			}
			if running != nil {
				kept[topology.Created] = running
				running.Reassign(topology.Assignment())
			}
		}
	}
	u.keepOnly(kept)
}

// startTopology returns nil while the code is still on its way into the store.
func (a *Appliance) startTopology(topology *nimbus.TopologyView) *shipped.Topology {
	code := a.directory.Code(topology)
	if code == nil {
		return nil
	}
	return shipped.Start(shipped.Config{
		Topology: topology.Topology, Code: code, Home: a.home, Journal: a.journal.of(topology.Cluster),
		Camera: func(name string) (*camera.Camera, error) { return a.cameraIn(topology.Cluster, name) },
		ClearVideoGate: func(name string) func(worker, codec string) bool {
			name = canonical(name)
			allows := a.gate(topology.Cluster, name)
			return func(worker, codec string) bool {
				source := a.view().Topology(name)
				return source != nil && !source.Private && allows(worker, codec)
			}
		},
	})
}

func (a *Appliance) cameraIn(cluster, name string) (*camera.Camera, error) {
	topology := a.view().Topology(canonical(name))
	if topology == nil || topology.Cluster != cluster {
		return nil, fmt.Errorf("%s has no camera named %q", clusterSubject(cluster), name)
	}
	running, here := a.cameras.all()[topology.Name]
	if !here {
		return nil, fmt.Errorf("%s, and the topology must be submitted there", a.whereIs(topology))
	}
	return running.Camera, nil
}
