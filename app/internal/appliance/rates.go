package appliance

import (
	"math"
	"sync"
	"time"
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
		if what.kind != nodeFrames || frames <= 0 {
			continue
		}
		if busy := r.rate(measure{kind: nodeBusySeconds, subject: what.subject}); busy > 0 {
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
