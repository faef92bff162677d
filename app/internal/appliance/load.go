package appliance

import (
	"fmt"
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// report tells Nimbus what this appliance's nodes can do, and what its topologies need.
func (a *Appliance) report(connected map[string]hub.Node) {
	readings := nimbus.Readings{Nodes: map[string]nimbus.Reading{}, Loads: map[string]nimbus.Load{}}
	for id, n := range connected {
		if !n.Working {
			continue
		}
		reading := nimbus.Reading{Speed: rounded(a.home.Speed(id)), OnBattery: n.OnBattery()}
		if reading.OnBattery {
			reading.Charge = n.Charge()
		}
		readings.Nodes[id] = reading
	}
	for name, running := range a.cameras.all() {
		var described api.Camera
		running.Describe(&described)
		demand := running.Demand()
		readings.Loads[name] = nimbus.Load{
			Rate: demand.Rate, Slowest: demand.Slowest, Codec: described.Codec, Heaviest: a.heaviestInputs(running.topology),
		}
	}
	for _, job := range a.jobs.All() {
		if record, progress := job.State(); record.State == api.JobRunning {
			left := max(time.Until(record.Due()), time.Second)
			readings.Loads[record.ID] = nimbus.Load{Rate: rounded(progress.Work / left.Seconds()), Codec: record.Codec}
		}
	}
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.Shipped {
			if topology.Placement.Home == a.id {
				readings.Loads[topology.Name] = nimbus.Load{Rate: math.Round(a.workOf(topology)), Heaviest: a.heaviestInputs(topology)}
			}
		}
	}
	a.directory.Report(readings)
}

// heaviestInputs leaves out traffic that is too light to move a task for.
func (a *Appliance) heaviestInputs(topology *nimbus.TopologyView) map[string]string {
	const bytesPerSecond = 1 << 20
	heaviest := map[string]string{}
	for _, component := range topology.Topology.Components {
		most := float64(bytesPerSecond)
		for _, input := range component.Inputs {
			if rate := a.rates.of(measure{edgeBytes, topology.Name, input.Source(), component.Name}); rate > most {
				heaviest[component.Name], most = input.From, rate
			}
		}
	}
	return heaviest
}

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
