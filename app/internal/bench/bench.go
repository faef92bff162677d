// Package bench repeats the Mobile Storm thesis's evaluation on this machine, with real appliance and node processes.
package bench

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// Options say what to measure.
type Options struct {
	// Clip is the user's own. Without it the demo is measured, at each of Resolutions.
	Clip        string
	Resolutions []image.Point
	// Sizes are the clusters' numbers of nodes, in rising order.
	Sizes []int
	// Share is how much of a core each node may use.
	Share float64
	// Window is how long each rate is measured for, once the cluster is overloaded.
	Window time.Duration
	// Quick measures little and briefly. It shows that the benchmark runs, and its figures are rough.
	Quick    bool
	Progress io.Writer
	Native   Native
}

// Native is what the benchmark needs of FFmpeg and OpenCV.
type Native struct {
	Engine   *video.Engine
	Excerpt  func(path string, length time.Duration) (units []codec.AccessUnit, transcoded bool, err error)
	Recode   func(path string, size image.Point, fps, bitRate int) ([]codec.AccessUnit, error)
	WriteMP4 func(path, source string, units []codec.AccessUnit) error
	// NewStock is nil in a build without YuNet.
	NewStock func(scanSize image.Point) (Stock, error)
}

// Report is all that a run measured. Rates are in frames a second.
type Report struct {
	Machine string    `json:"machine"`
	Share   float64   `json:"share_of_a_core"`
	Quick   bool      `json:"quick"`
	Clips   []Outcome `json:"clips"`
}

// Outcome is what was measured on one clip.
type Outcome struct {
	Name  string  `json:"name"`
	FPS   float64 `json:"fps"`
	Mbits float64 `json:"mbit_per_s"`
	// Transcoded says that the clip was converted first, as a camera's file would be.
	Transcoded bool `json:"transcoded"`
	// ThesisFPS is what the thesis's five phones reached on a stream of this kind, if it had one.
	ThesisFPS float64 `json:"thesis_fps,omitempty"`
	// LocalFPS is that of one process, with no cluster, under a node's cap.
	LocalFPS float64      `json:"local_fps"`
	Clusters []ClusterRun `json:"clusters"`
	Race     *Race        `json:"race,omitempty"`
}

// ClusterRun is what a cluster of one size did.
type ClusterRun struct {
	Nodes int    `json:"nodes"`
	Steps []Step `json:"steps"`
	// FPS is the mean of the steps that overloaded it.
	FPS float64 `json:"fps"`
	// TransferFPS is how fast frames get to the nodes and their results back, when no work is done on them.
	TransferFPS float64 `json:"transfer_fps"`
}

// Step is one input rate, and the rate of analysis that came of it.
type Step struct {
	InputFPS float64 `json:"input_fps"`
	FPS      float64 `json:"fps"`
}

// NodesNeeded is how many nodes carry one such camera and keep in hand the fifth that the scheduler needs
// for full service. It is zero if the nodes analysed nothing.
func (o Outcome) NodesNeeded() int {
	const usable = 0.8
	if o.perNode() <= 0 {
		return 0
	}
	return int(math.Ceil(o.FPS / (usable * o.perNode())))
}

// perNode goes by the largest cluster, whose figure bears all the overheads.
func (o Outcome) perNode() float64 {
	largest := o.Clusters[len(o.Clusters)-1]
	return largest.FPS / float64(largest.Nodes)
}

// run is a benchmark under way.
type run struct {
	Options
	// dir holds its clips and its processes' data.
	dir string
}

// Run measures. It leaves no process or file behind.
func Run(ctx context.Context, options Options) (Report, error) {
	report := Report{Machine: describeMachine(ctx), Share: options.Share, Quick: options.Quick}
	dir, err := os.MkdirTemp("", "mobilestorm-bench-")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The figures are no worse for it.
	r := run{options, dir}
	clips, err := r.prepareClips()
	if err != nil {
		return report, err
	}
	for _, clip := range clips {
		outcome, err := r.measure(ctx, clip)
		if ctx.Err() != nil {
			return report, fmt.Errorf("the benchmark was stopped: %w", context.Cause(ctx))
		}
		if err != nil {
			return report, fmt.Errorf("%s: %w", clip.Name, err)
		}
		report.Clips = append(report.Clips, outcome)
	}
	return report, nil
}

func (r run) measure(ctx context.Context, clip clip) (outcome Outcome, err error) {
	outcome = clip.Outcome
	if outcome.Race, err = r.race(ctx, clip); err != nil {
		return outcome, err
	}
	if outcome.LocalFPS, err = r.localMode(ctx, clip, r.Window); err != nil {
		return outcome, err
	}
	r.say(clip, "Local Mode: %.1f fps", outcome.LocalFPS)
	if outcome.Clusters, err = r.saturate(ctx, clip, outcome.LocalFPS); err != nil {
		return outcome, err
	}
	return outcome, r.transfer(ctx, clip, outcome.Clusters)
}

func (r run) say(clip clip, format string, args ...any) {
	fmt.Fprintf(r.Progress, "%s: %s\n", clip.Name, fmt.Sprintf(format, args...))
}
