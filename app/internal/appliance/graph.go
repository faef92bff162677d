package appliance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mobilestorm/mobilestorm/app/internal/shipped"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func kindOf(topology *nimbus.TopologyView) api.TopologyKind {
	switch {
	case topology.Batch:
		return api.JobTopology
	case topology.Topology.Code != "":
		return api.UsersTopology
	default:
		return api.CameraTopology
	}
}

// run is a topology as it runs here.
type run struct {
	shipped.Status
	here  bool
	tasks []pipeline.TaskStats
	slots map[string][]pipeline.Slot
}

func (a *Appliance) runOf(topology *nimbus.TopologyView) run {
	r := run{slots: topology.Placement.Slots}
	var job *pipeline.Job
	if camera, here := a.cameras.all()[topology.Name]; here {
		r.here, r.tasks = true, camera.Tasks()
	} else if batchJob, _, err := a.findJob(topology.Name); err == nil {
		r.here, job = true, batchJob.Running()
	} else if running := a.topologies.of(topology); running != nil {
		r.Status, job = running.Status()
		r.here, r.slots = true, nil
	}
	if job != nil {
		r.tasks, r.slots = job.Stats(), job.Assignment().Slots
	}
	return r
}

func (a *Appliance) describeGraph(topology *nimbus.TopologyView) api.Graph {
	r := a.runOf(topology)
	graph := api.Graph{
		Name: topology.Name, Cluster: topology.Cluster, Kind: kindOf(topology), State: api.TopologyRunning,
		Code: topology.Topology.Code, Finite: topology.Topology.Finite || topology.Batch, Edges: []api.GraphEdge{},
	}
	for _, component := range topology.Topology.Components {
		described := a.describeComponent(topology, component, r)
		if graph.Components = append(graph.Components, described); described.Tasks == 0 {
			graph.State = api.TopologyWaiting
		}
		for _, input := range component.Inputs {
			rate := a.rates.of(measure{edgeTuples, topology.Name, input.Source(), component.Name})
			graph.Edges = append(graph.Edges, api.GraphEdge{
				Edge: api.Edge{From: input.From, To: component.Name, Grouping: string(input.Grouping), Rate: rate}, Stream: input.Stream,
			})
		}
	}
	switch unloaded, failed := r.LastErrors[topology.Name]; {
	case !r.here:
		graph.State, graph.Error = api.TopologyElsewhere, a.whyNotHere(topology)
	case r.Error != "":
		graph.State, graph.Error = api.TopologyFailed, r.Error
	case r.Ended:
		graph.State = api.TopologyFinished
	case topology.Paused:
		graph.State = api.TopologyPaused
	case failed && graph.State == api.TopologyWaiting:
		graph.Error = fmt.Sprintf("%s: %s", unloaded.Node, unloaded.Message)
	}
	return graph
}

func (a *Appliance) describeComponent(topology *nimbus.TopologyView, component pipeline.Component, r run) api.GraphComponent {
	rate := func(kind measureKind, detail string) float64 {
		return a.rates.exact(measure{kind, topology.Name, detail, component.Name})
	}
	c := api.GraphComponent{
		Name: component.Name, Spout: component.IsSpout(), Home: component.Home, MostTasks: component.Tasks,
		Tasks: len(r.slots[component.Name]), Nodes: []string{}, Emitted: rounded(rate(componentEmitted, "")),
	}
	if component.Home {
		c.Tasks = 1
	}
	for _, slot := range r.slots[component.Name] {
		c.Nodes = append(c.Nodes, a.journal.of(topology.Cluster).NodeName(slot.Worker))
	}
	slices.Sort(c.Nodes)
	c.Nodes = slices.Compact(c.Nodes)
	if last, failed := r.LastErrors[component.Name]; failed {
		c.LastError = &last
	}

	var received, busy float64
	for _, input := range component.Inputs {
		received += rate(edgeTuples, input.Source())
	}
	for _, task := range r.tasks {
		if task.Component == component.Name {
			own := rate(taskBusySeconds, slotName(task.Slot))
			busy, c.Capacity = busy+own, max(c.Capacity, math.Round(100*own)/100)
			c.Errors, c.Replays = c.Errors+task.Failures, c.Replays+task.Failed
		}
	}
	c.Received = rounded(received)
	if done := cmp.Or(received, rate(spoutAcked, "")); done > 0 {
		c.LatencyMS = math.Round(1e6*cmp.Or(busy, rate(spoutWaitedSeconds, ""))/done) / 1e3
	}
	return c
}

func slotName(slot pipeline.Slot) string { return fmt.Sprintf("%s/%d", slot.Worker, slot.Executor) }

// workOf is the rate of work that a user's topology has lately caused on the nodes.
func (a *Appliance) workOf(topology *nimbus.TopologyView) (work float64) {
	for _, task := range a.runOf(topology).tasks {
		work += a.rates.exact(measure{taskBusySeconds, topology.Name, slotName(task.Slot), task.Component}) * a.home.Speed(task.Slot.Worker)
	}
	return work
}
