package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

type lineCounter struct{ atomic.Int64 }

func (c *lineCounter) Write(p []byte) (int, error) {
	c.Add(int64(bytes.Count(p, []byte{'\n'})))
	return len(p), nil
}

// localMode is the thesis's baseline: one process and no cluster. The cap starts once its networks are loaded.
func (r run) localMode(ctx context.Context, clip clip, window time.Duration) (fps float64, err error) {
	p := newProcesses(ctx)
	defer p.close()
	var lines lineCounter
	pid, err := p.start(&lines, nil, "analyze", "--executors", "1", clip.longPath)
	if err != nil {
		return 0, err
	}
	if err := p.await("Local Mode's first results", func() (bool, error) { return lines.Load() > thesisFPS, nil }); err != nil {
		return 0, err
	}
	p.hold(pid, r.Share)
	fps, err = p.rate(window, func() (float64, error) { return float64(lines.Load()), nil })
	if ranOut := lines.Load() >= int64(clip.longFrames); ranOut && err == nil && window > time.Second {
		return r.localMode(ctx, clip, window/2)
	}
	return fps, err
}

// saturate raises the input of a cluster of each size until it cannot keep up.
func (r run) saturate(ctx context.Context, clip clip, perNode float64) (runs []ClusterRun, err error) {
	err = r.withCluster(ctx, fullWork, func(c *cluster) error {
		// A node that compiled a network under its cap would be silent for long enough to seem lost.
		if _, err := c.runJob(clip.path); err != nil {
			return err
		}
		if err := c.capWorkers(r.Share); err != nil {
			return err
		}
		for _, nodes := range r.Sizes {
			if err := errors.Join(c.play(clip.path, 0), c.resize(nodes)); err != nil {
				return err
			}
			result, err := r.ramp(c, clip, perNode*float64(nodes))
			if err != nil {
				return err
			}
			result.Nodes = nodes
			r.say(clip, "cluster of %d: %.1f fps", nodes, result.FPS)
			runs = append(runs, result)
		}
		return nil
	})
	return runs, err
}

// ramp adds whole cameras, since a faster clock on one would space its scans more frames apart and make
// each frame cheaper. expected only chooses the steps: they go on until two have overloaded the cluster.
func (r run) ramp(c *cluster, clip clip, expected float64) (result ClusterRun, err error) {
	const mostCameras, keptUp = 100, 0.9
	camerasFor := func(load float64) int { return int(math.Ceil(load * expected / clip.FPS)) }
	step := func(cameras int, settling, window time.Duration) (Step, error) {
		if err := errors.Join(c.play(clip.path, cameras), c.sleep(settling)); err != nil {
			return Step{}, err
		}
		fps, err := c.rate(window, c.analysed)
		step := Step{InputFPS: float64(cameras) * clip.FPS, FPS: fps}
		result.Steps = append(result.Steps, step)
		return step, err
	}
	overload, wanted, settling := max(camerasFor(1.3), 1), 2, 3*time.Second
	light := slices.Compact([]int{1, max(camerasFor(0.6), 1)})
	if r.Quick {
		light, wanted, settling = nil, 1, time.Second
	}
	for _, cameras := range slices.DeleteFunc(light, func(cameras int) bool { return cameras >= overload }) {
		if _, err := step(cameras, 2500*time.Millisecond, 2*time.Second); err != nil {
			return result, err
		}
	}
	for saturated := 0; saturated < wanted; overload, settling = overload+max(overload/4, 1), time.Second {
		if overload > mostCameras {
			return result, fmt.Errorf("it would take over %d cameras to saturate the cluster: give a lower --cap", mostCameras)
		}
		last, err := step(overload, settling, r.Window)
		if err != nil {
			return result, err
		}
		if last.FPS < keptUp*last.InputFPS {
			saturated++
			result.FPS += last.FPS / float64(wanted)
		}
	}
	return result, nil
}

// transfer sends a long file through uncapped nodes that do no work on it. A file is sent as fast as it is taken.
func (r run) transfer(ctx context.Context, clip clip, runs []ClusterRun) error {
	return r.withCluster(ctx, noWork, func(c *cluster) (err error) {
		for i := range runs {
			if err := c.resize(runs[i].Nodes); err != nil {
				return err
			}
			if runs[i].TransferFPS, err = c.runJob(clip.longPath); err != nil {
				return err
			}
			r.say(clip, "transfer to %d: %.0f fps", runs[i].Nodes, runs[i].TransferFPS)
		}
		return nil
	})
}

// runJob has the cluster go through a file, and returns its rate from the end of the upload to the last result.
func (c *cluster) runJob(path string) (fps float64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	job, err := c.SubmitJob(c.ctx, api.DefaultCluster, api.NewJob{Camera: api.CameraConfig{Name: info.Name()}}, file, info.Size())
	if err != nil {
		return 0, err
	}
	err = c.await("a file's results", func() (done bool, err error) {
		job, err = c.Job(c.ctx, job.ID)
		return job.State != api.JobRunning, err
	})
	if err != nil {
		return 0, err
	}
	if job.Error != "" {
		return 0, errors.New(job.Error)
	}
	return float64(job.FramesDone) / job.Finished.Sub(job.Submitted).Seconds(), c.RemoveJob(c.ctx, job.ID)
}
