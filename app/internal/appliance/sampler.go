package appliance

import (
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/hub"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (a *Appliance) sample() {
	totals := map[any]counts{}
	for _, running := range a.cameras.all() {
		totals[running.Camera] = cameraTotals(running)
	}
	for _, job := range a.jobs.All() {
		if running := job.Running(); running != nil {
			record, _ := job.State()
			totals[running] = videoTotals(record.ID, record.Cluster, running.Stats())
		}
	}
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.Shipped {
			if running := a.topologies.of(topology); running != nil {
				if _, job := running.Status(); job != nil {
					totals[job] = taskTotals(topology.Name, job.Stats())
				}
			}
		}
	}
	a.rates.sample(totals)
	connected := a.hub.Nodes()
	a.report(connected)
	a.tellDuties(connected)
	a.awake.set(a.anyCameraLive())
	for _, cluster := range a.view().Clusters {
		a.journal.of(cluster.ID).sample(api.Sample{
			Time: time.Now(), Size: len(cluster.Busy),
			InputFPS: a.rates.of(measure{kind: clusterReceived, subject: cluster.ID}),
			FPS:      a.rates.of(measure{kind: clusterAnalysed, subject: cluster.ID}),
		})
	}
}

func cameraTotals(running runningCamera) counts {
	described := running.status()
	name, cluster := running.topology.Name, running.topology.Cluster
	totals := videoTotals(name, cluster, running.Tasks())
	totals[measure{kind: cameraReceived, subject: name}] = float64(described.FramesReceived)
	totals[measure{kind: cameraAnalysed, subject: name}] = float64(described.FramesAnalysed)
	totals[measure{kind: clusterReceived, subject: cluster}] = float64(described.FramesReceived)
	totals[measure{kind: clusterAnalysed, subject: cluster}] = float64(described.FramesAnalysed)
	return totals
}

// videoTotals adds the work of the nodes, which is in frames only for the built-in topology.
func videoTotals(topology, cluster string, tasks []pipeline.TaskStats) counts {
	totals := taskTotals(topology, tasks)
	for _, task := range tasks {
		totals[measure{kind: nodeFrames, subject: task.Slot.Worker}] += float64(task.Received[video.Decoder])
		totals[measure{kind: nodeBusySeconds, subject: task.Slot.Worker}] += task.Busy.Seconds()
		totals[measure{kind: clusterAnalysed, subject: cluster}] += float64(task.Received[video.FaceDetector])
	}
	return totals
}

func taskTotals(topology string, tasks []pipeline.TaskStats) counts {
	totals := counts{}
	for _, task := range tasks {
		add := func(kind measureKind, detail string, total float64) {
			totals[measure{kind, topology, detail, task.Component}] += total
		}
		for source, tuples := range task.Received {
			add(edgeTuples, source, float64(tuples))
			add(edgeBytes, source, float64(task.Bytes[source]))
		}
		add(componentEmitted, "", float64(task.Emitted))
		add(taskBusySeconds, slotName(task.Slot), task.Busy.Seconds())
		add(spoutAcked, "", float64(task.Acked))
		add(spoutWaitedSeconds, "", task.Waited.Seconds())
	}
	return totals
}

// tellDuties gives each node's owner something to look at.
func (a *Appliance) tellDuties(connected map[string]hub.Node) {
	for _, stored := range a.view().Clusters {
		cluster := newRoster(stored, connected)
		var nodes []api.Node
		var total float64
		for _, member := range cluster.Nodes {
			if _, here := connected[member.ID]; here {
				nodes = append(nodes, a.describeNode(cluster, member))
				total += nodes[len(nodes)-1].FPS
			}
		}
		for _, n := range nodes {
			duty := node.Duty{Frames: a.rates.frames(n.ID)}
			if cluster.isWorking(n) {
				duty.Share = n.FPS / max(total, 1)
			} else {
				duty.Idle = n.Reason
			}
			a.hub.Tell(n.ID, duty)
		}
	}
}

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
		demand := running.Demand()
		readings.Loads[name] = nimbus.Load{
			Rate: demand.Rate, Slowest: demand.Slowest, Codec: running.status().Codec, Heaviest: a.heaviestInputs(running.topology),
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
