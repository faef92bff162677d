// Package video is the thesis's topology: it cuts video into GOPs, spreads them over executors to be
// decoded and searched for faces, and puts the results back in order.
package video

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/camera"
)

// The components of the topology.
const (
	GOPDistributor = "GOPDistributor"
	Decoder        = camera.DecoderKind
	FaceDetector   = "FaceDetector"
	Collector      = "Collector"
)

// notesStream tells the Collector which frames and GOPs to expect.
const notesStream = "notes"

// replayFor is how long a live frame may wait for its result before its GOP is given up.
const replayFor = 10 * time.Second

// Topology returns the topology for one camera or file, on at most the given number of executors.
// Zero means all of them.
func Topology(name string, tasks int) (pipeline.Topology, error) {
	b := pipeline.NewBuilder(name).Timeout(replayFor).MaxPending(1 << 16)
	b.Spout(GOPDistributor)
	b.Bolt(Decoder).Tasks(tasks).Deadline(GOPDistributor)
	b.Bolt(FaceDetector).Tasks(tasks).Together(Decoder)
	b.Bolt(Collector).AtHome().Shuffle(FaceDetector).
		Input(pipeline.Input{From: GOPDistributor, Stream: notesStream, Grouping: pipeline.Shuffle})
	return b.Build()
}

// ShareEqually makes a topology deal its GOPs in turn, as the thesis does, whatever each node's speed.
func ShareEqually(topology *pipeline.Topology) {
	for _, component := range topology.Components {
		if component.Name == Decoder {
			component.Inputs[0].Grouping = pipeline.Shuffle
		}
	}
}

// homeRegistry holds the two components that run at home. Their state outlives a restart of their tasks.
func homeRegistry(spout pipeline.Spout, gops *distributor, results pipeline.Bolt) pipeline.Registry {
	return pipeline.Registry{
		Spouts: map[string]pipeline.SpoutFactory{
			GOPDistributor: func(_ pipeline.Task, out *pipeline.SpoutOutput) (pipeline.Spout, error) {
				gops.start(out)
				return spout, nil
			},
		},
		Bolts: map[string]pipeline.BoltFactory{
			Collector: func(pipeline.Task) (pipeline.Bolt, error) { return results, nil },
		},
	}
}
