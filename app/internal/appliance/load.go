package appliance

import (
	"fmt"
	"math"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// describeLoad sets this appliance's cameras against the nodes that are given work.
func (a *Appliance) describeLoad(cluster *nimbus.ClusterView, nodes []api.Node) api.Load {
	load := api.Load{State: api.LoadOK, Cameras: []api.CameraLoad{}}
	var demand, capacity, present, spare float64
	for _, topology := range cluster.Topologies {
		if running, here := a.cameras.all()[topology.Name]; here {
			asked := running.Demand()
			demand += asked.Rate
			noteStrain(&load, topology.Name, asked)
		}
	}
	working := 0
	for _, n := range nodes {
		if n.CapacityFPS == nil || n.State == api.NodePaused {
			continue
		}
		own := a.home.Speed(n.ID) * float64(n.Executors)
		if present, working = present+own, working+1; n.State == api.NodeBusy {
			capacity += own
		} else {
			spare += own
		}
	}
	if capacity > 0 {
		load.Percent = math.Round(100 * demand / capacity)
	}
	switch {
	case demand > 0 && working == 0:
		load.State, load.NodesNeeded, load.Advice = api.LoadShedding, 1, "No node is working, so no frame is analysed. Add one."
	case load.State != api.LoadOK || demand > 0 && capacity == 0:
		load.NodesNeeded = max(schedule.Shortfall(demand, capacity, present/float64(max(working, 1))), 1)
		load.Advice = advise(load, spare > 0 && cluster.Size > 0)
	}
	return load
}

func noteStrain(load *api.Load, camera string, demand schedule.Demand) {
	if !demand.Strained {
		return
	}
	shed := math.Round(100 * demand.Shed)
	load.Cameras = append(load.Cameras, api.CameraLoad{Name: camera, ShedPercent: shed})
	if demand.Shedding {
		load.State = api.LoadShedding
	} else if load.State == api.LoadOK {
		load.State = api.LoadLean
	}
}

func advise(load api.Load, hasFreeNodes bool) string {
	givenUp := "Pictures are scanned less often, so new faces are found later."
	if load.State == api.LoadShedding {
		givenUp = "Pictures are scanned less often, and some seconds of video are not analysed at all."
	}
	if hasFreeNodes {
		return fmt.Sprintf("%s Raise the cluster's size by %d.", givenUp, load.NodesNeeded)
	}
	return fmt.Sprintf("%s %s like the present ones would cure it.", givenUp, counted(load.NodesNeeded, "more node"))
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (a *Appliance) camerasAreStrained(cluster string) bool {
	for _, running := range a.cameras.all() {
		if running.topology.Cluster == cluster && running.Demand().Strained {
			return true
		}
	}
	return false
}
