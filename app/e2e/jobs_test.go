package e2e

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (a *appliance) submitJob(request api.NewJob, file string) api.Job {
	a.tb.Helper()
	recording, err := os.ReadFile(file)
	require.NoError(a.tb, err)
	job, err := a.SubmitJob(a.tb.Context(), api.DefaultCluster, request, bytes.NewReader(recording), int64(len(recording)))
	require.NoError(a.tb, err)
	return job
}

func (a *appliance) waitForJob(id, what string, condition func(api.Job) bool) (job api.Job) {
	a.tb.Helper()
	defer func() {
		if a.tb.Failed() {
			a.tb.Logf("%+v\n%+v", job, a.cluster())
		}
	}()
	waitFor(a.tb, what, func() bool {
		var err error
		job, err = a.Job(a.tb.Context(), id)
		require.NoError(a.tb, err)
		return condition(job)
	})
	return job
}

func (a *appliance) waitForJobToEnd(id string) api.Job {
	a.tb.Helper()
	return a.waitForJob(id, "the job to end", func(job api.Job) bool { return job.State != api.JobRunning })
}

// finishJob has the default cluster analyse a file.
func (a *appliance) finishJob(file string) api.Job {
	a.tb.Helper()
	job := a.waitForJobToEnd(a.submitJob(api.NewJob{}, file).ID)
	require.Empty(a.tb, job.Error, file)
	return job
}

func (a *appliance) jobResults(id string) string {
	a.tb.Helper()
	job := a.waitForJobToEnd(id)
	require.Equal(a.tb, api.JobDone, job.State, job.Error)
	lines, err := a.JobResults(a.tb.Context(), id, 0)
	require.NoError(a.tb, err)
	defer lines.Close()
	text, err := io.ReadAll(lines)
	require.NoError(a.tb, err)
	return string(text)
}

func framesBy(job api.Job, node string) int {
	for _, share := range job.Shares {
		if share.Node == node {
			return share.Frames
		}
	}
	return 0
}

func TestAJobEqualsALocalRunThroughALostNodeAndARestart(t *testing.T) {
	t.Parallel()
	file := looped(t, scene.Clip{Faces: 2, BFrames: 2}, "29")
	a := startAppliance(t, "--executors", "0")
	doomed := a.addNode("doomed")
	id := a.submitJob(api.NewJob{Within: time.Hour}, file).ID
	a.waitForJob(id, "a forecast", func(job api.Job) bool { return job.FramesDone > 0 && !job.PredictedFinish.IsZero() })
	setPaused := func(paused bool) api.Job {
		_, err := a.ChangeTopology(t.Context(), id, api.TopologyChange{Paused: &paused})
		require.NoError(t, err)
		job, err := a.Job(t.Context(), id)
		require.NoError(t, err)
		return job
	}
	paused := setPaused(true)
	require.Contains(t, paused.Waiting, "paused")
	require.Zero(t, paused.PredictedFinish)
	require.Empty(t, setPaused(false).Waiting)
	doomed.kill()
	before := a.waitForJob(id, "the job to wait for a node", func(job api.Job) bool { return job.Waiting != "" })
	require.Less(t, before.FramesDone, before.Frames)

	a.terminate()
	a.restart("--executors", "2")
	_, local := analyze(t, file)
	require.Equal(t, local, a.jobResults(id))

	job, err := a.Job(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, []int{before.FramesDone, 900 - before.FramesDone}, []int{framesBy(job, "doomed"), framesBy(job, "appliance")})
	require.InDelta(t, 60, job.Summary.Seconds, 1)
	require.Equal(t, 2, job.Summary.PeakFaces)
	require.NoFileExists(t, filepath.Join(a.data, "jobs", id, "recording"))
}

func TestAJobIsRefusedCancelledOrEndsWhereItsRecordingDoes(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	_, err := a.SubmitJob(t.Context(), api.DefaultCluster, api.NewJob{Camera: api.CameraConfig{Name: "notes.txt"}}, strings.NewReader("doors open at seven"), -1)
	require.ErrorContains(t, err, "notes.txt")
	require.NotContains(t, err.Error(), a.data)

	file := looped(t, hall, "1")
	cancelled, err := a.CancelJob(t.Context(), a.submitJob(api.NewJob{}, file).ID)
	require.NoError(t, err)
	require.Equal(t, api.JobCancelled, cancelled.State)
	require.NoError(t, a.RemoveJob(t.Context(), cancelled.ID))
	left, err := os.ReadDir(filepath.Join(a.data, "jobs"))
	require.NoError(t, err)
	require.Empty(t, left)

	whole, err := os.Stat(file)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(file, whole.Size()*2/3))
	a.addNode("helper")
	local, localError, localStatus := run(t, "analyze", file)
	remote := start(t, []string{"MOBILESTORM_TOKEN=" + a.token}, binary(t), "analyze", "--server", a.url, file)
	require.Equal(t, localStatus, remote.wait())
	require.NotEmpty(t, local)
	require.Equal(t, local, remote.stdout.String())
	require.Contains(t, localError, "cut short")
	require.Equal(t, localError, remote.stderr.String())
}

// A job's cost is set against a local run's, and a camera's latency beside it against that without.
func BenchmarkJobBesideACamera(b *testing.B) {
	file := looped(b, scene.Clip{Faces: 2, Width: 1280, Height: 720}, "199")
	worst := func(results []result) (latency float64) {
		for _, line := range results {
			require.False(b, line.Skipped)
			latency = max(latency, line.LatencyMS)
		}
		return latency
	}
	for b.Loop() {
		began := time.Now()
		_, _, status := run(b, "analyze", "--executors", "1", file)
		require.Zero(b, status)
		local := time.Since(began)

		a := startAppliance(b)
		a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(b)})
		camera := a.follow("hall")
		camera.more(hall.FPS)
		b.ReportMetric(worst(camera.more(3*hall.FPS)), "ms-latency-alone")
		before := len(camera.all())
		began = time.Now()
		a.jobResults(a.submitJob(api.NewJob{}, file).ID)
		b.ReportMetric(time.Since(began).Seconds()/local.Seconds(), "times-a-local-run")
		b.ReportMetric(worst(camera.all()[before:]), "ms-latency-beside")
	}
}
