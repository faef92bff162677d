package appliance

import (
	"math"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// rateWindow is the number of samples, a second apart, that a rate is averaged over.
const rateWindow = 4

// measure names something that is counted.
type measure struct {
	kind    measureKind
	subject string
	// detail is an edge's source or a task's slot.
	detail, component string
}

type measureKind int

const (
	cameraReceived measureKind = iota
	cameraAnalysed
	edgeTuples
	edgeBytes
	componentEmitted
	taskBusySeconds
	spoutAcked
	spoutWaitedSeconds
	clusterReceived
	clusterAnalysed
	nodeFrames
	nodeBusySeconds
)

type counts map[measure]float64

// rates turns the topologies' running totals into rates.
type rates struct {
	// totals is each topology's at the last sample, and belongs to the sampler.
	totals    map[any]counts
	sampledAt time.Time

	mu      sync.Mutex
	samples []rateSample
	nodes   map[string]nodeWork
}

type nodeWork struct {
	frames uint64
	// speed is in frames per busy second, as last measured.
	speed float64
}

type rateSample struct {
	seconds float64
	gained  counts
}

func cameraTotals(running runningCamera) counts {
	var described api.Camera
	running.Describe(&described)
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

// sample takes the totals of each topology that runs.
func (r *rates) sample(totals map[any]counts) {
	now := time.Now()
	sample := rateSample{seconds: min(now.Sub(r.sampledAt).Seconds(), rateWindow), gained: counts{}}
	if r.sampledAt.IsZero() {
		sample.seconds = 1
	}
	for running, its := range totals {
		for what, total := range its {
			sample.gained[what] += total - r.totals[running][what]
		}
	}
	r.totals, r.sampledAt = totals, now

	r.mu.Lock()
	defer r.mu.Unlock()
	r.samples = keep(r.samples, sample, rateWindow)
	if r.nodes == nil {
		r.nodes = map[string]nodeWork{}
	}
	for what, frames := range sample.gained {
		if busy := r.rate(measure{kind: nodeBusySeconds, subject: what.subject}); what.kind == nodeFrames && frames > 0 && busy > 0 {
			r.nodes[what.subject] = nodeWork{r.nodes[what.subject].frames + uint64(frames), r.rate(what) / busy}
		}
	}
}

func (r *rates) rate(what measure) float64 {
	var gained, seconds float64
	for _, sample := range r.samples {
		gained, seconds = gained+sample.gained[what], seconds+sample.seconds
	}
	return gained / max(seconds, 1)
}

// of returns a rate per second.
func (r *rates) of(what measure) float64 { return rounded(r.exact(what)) }

func (r *rates) exact(what measure) float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rate(what)
}

// speed returns the frames that one executor of a node does in a second of work, or zero if it has had none.
func (r *rates) speed(node string) float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.nodes[node].speed
}

// frames counts all that a node has analysed.
func (r *rates) frames(node string) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.nodes[node].frames
}

func rounded(value float64) float64 { return math.Round(value*10) / 10 }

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

// describeTopology takes nil for a camera that is not running here.
func (a *Appliance) describeTopology(topology *nimbus.TopologyView, running *camera.Camera) (described api.Topology) {
	failures := map[string]uint64{}
	if running != nil {
		for _, task := range running.Tasks() {
			failures[task.Component] += task.Failures
		}
	}
	for _, component := range topology.Topology.Components {
		tasks := len(topology.Placement.Slots[component.Name])
		if component.Home {
			tasks = 1
		}
		described.Components = append(described.Components, api.Component{Name: component.Name, Tasks: tasks, Failures: failures[component.Name]})
		for _, input := range component.Inputs {
			if input.Stream == pipeline.DefaultStream {
				described.Edges = append(described.Edges, api.Edge{
					From: input.From, To: component.Name, Grouping: string(input.Grouping),
					Rate: a.rates.of(measure{edgeTuples, topology.Name, input.From, component.Name}),
				})
			}
		}
	}
	return described
}
