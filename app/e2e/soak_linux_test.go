package e2e

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// scoped ends what a harness function starts at the end of one round, and not of the whole benchmark.
type scoped struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
}

func (s *scoped) Context() context.Context { return s.ctx }
func (s *scoped) Cleanup(cleanup func())   { s.cleanups = append(s.cleanups, cleanup) }

func (s *scoped) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// soakCameras stay live throughout. The applause example follows the first, which is also recorded.
var soakCameras = []string{"demo", "stage", "door"}

// churn has a native node, a browser node, a recorded camera, a job, a topology and a viewer of every kind come and go.
func churn(a appliance, round int, file string, module []byte) {
	ctx, cancel := context.WithCancel(a.tb.Context())
	tb := &scoped{TB: a.tb, ctx: ctx}
	defer tb.end()
	defer cancel()
	a.process = &process{tb: tb, command: a.command, exited: a.exited}

	name := fmt.Sprint("guest ", round)
	node := a.addNode(name)
	a.addPhone(fmt.Sprint("phone ", round), 1)
	guest := a.addCamera(api.CameraConfig{Name: name, Record: new(true)})
	publish(tb, file, guest.RTSPPublishURL, "-stream_loop", "-1")
	results := a.follow(name)
	results.more(hall.FPS)
	a.tapEveryOutput(guest)
	tapHTTP(tb, strings.Replace(a.local(a.camera(soakCameras[round%len(soakCameras)]).WHEPURL), "/whep/", "/stream/", 1))
	job := a.submitJob(api.NewJob{}, file)
	a.submitTopology(api.NewTopology{Module: module})
	a.topologyCommand("tail", "starter").await(`HELLO \d+!`)
	a.lookBack(a.awaitRecording(name, 1))
	a.lookBack(a.awaitRecording(soakCameras[0], 1))
	a.jobResults(job.ID)

	require.NoError(tb, a.KillTopology(ctx, "starter"))
	require.NoError(tb, a.RemoveJob(ctx, job.ID))
	require.NoError(tb, a.RemoveCamera(ctx, name))
	_, err := a.DeleteRecording(ctx, api.Range{Camera: name})
	require.NoError(tb, err)
	if round%2 == 0 {
		node.kill()
	} else {
		node.terminate()
	}
}

// lookBack replays a stretch of a recording, exports it, and asks for the audience's figures.
func (a *appliance) lookBack(r api.Range) {
	replay := a.get(a.tb, "/api/v1/recordings/"+url.PathEscape(r.Camera)+"/stream?"+r.Query().Encode(), nil)
	require.Contains(a.tb, string(replay), `"kind":"key"`)
	require.FileExists(a.tb, a.export(r, api.MarkedExport))
	_, err := a.Audience(a.tb.Context(), api.Range{From: time.Now().Add(-time.Minute)})
	require.NoError(a.tb, err)
}

func (a *appliance) metric(name string) float64 {
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(a.get(a.tb, "/metrics", nil))[1]), 64)
	require.NoError(a.tb, err)
	return value
}

// BenchmarkSoak reports how each reading grew, from the least of the second fifth of the run to the least of the last.
// Run it with -benchtime 30m -timeout 0, and with -v for each round's readings.
func BenchmarkSoak(b *testing.B) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience *= 10 // It measures growth and not speed, and one slow moment should not cost the run.
	applause, starter := buildModule(b, examples+"applause"), buildModule(b, examples+"starter")
	a, file := startAppliance(b), hall.MP4(b)
	for i, name := range soakCameras {
		a.addCamera(api.CameraConfig{Name: name, URL: file, Record: new(i == 0)})
	}
	_, err := a.ChangeRecorder(b.Context(), api.RecorderChange{MaxAgeHours: new(0.05)})
	require.NoError(b, err)
	a.submitTopology(api.NewTopology{Module: applause})
	worker := a.worker()
	descriptors := func(p *gopsutil.Process) float64 {
		count, err := p.NumFDs()
		require.NoError(b, err)
		return float64(count)
	}
	readings := map[string][]float64{}
	for round := 0; b.Loop(); round++ {
		churn(*a, round, file, starter)
		now := map[string]float64{
			"MB": math.Round(residentMB(b, int32(a.command.Process.Pid))), "heap-MB": math.Round(a.metric("go_memstats_heap_alloc_bytes") / (1 << 20)),
			"goroutines": a.metric("go_goroutines"), "fds": a.metric("process_open_fds"),
			"worker-MB": math.Round(residentMB(b, worker.Pid)), "worker-fds": descriptors(worker),
		}
		b.Logf("round %d at %v: %v", round, b.Elapsed().Round(time.Second), now)
		for name, value := range now {
			readings[name] = append(readings[name], value)
		}
	}
	for name, values := range readings {
		fifth := max(len(values)/5, 1)
		early, late := slices.Min(values[min(fifth, len(values)-fifth):][:fifth]), slices.Min(values[len(values)-fifth:])
		b.ReportMetric(early, name)
		b.ReportMetric(late-early, name+"-grown")
	}
}

func peakMB(tb testing.TB, p *process) float64 {
	require.Zero(tb, p.wait())
	return float64(p.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func BenchmarkMemoryOfAnalyze(b *testing.B) {
	clip := scene.Clip{Faces: 3, Width: 1920, Height: 1080, FPS: 30}
	for b.Loop() {
		b.ReportMetric(peakMB(b, start(b, nil, binary(b), "analyze", looped(b, clip, "9"))), "MB-for-20s")
		b.ReportMetric(peakMB(b, start(b, nil, binary(b), "analyze", looped(b, clip, "99"))), "MB-for-200s")
	}
}

// The supervisor and the worker map the same libraries, which are counted once.
func BenchmarkMemoryOfANode(b *testing.B) {
	for b.Loop() {
		for _, fps := range []int{15, 30} {
			a := startAppliance(b, "--executors", "0")
			node := a.addNode("laptop")
			a.addCamera(api.CameraConfig{Name: "hall", URL: scene.Clip{Faces: 3, Width: 1920, Height: 1080, FPS: fps}.MP4(b)})
			results, most := a.follow("hall"), 0.0
			for range 12 {
				results.more(fps)
				supervisor, err := (&gopsutil.Process{Pid: int32(node.command.Process.Pid)}).MemoryInfoEx()
				require.NoError(b, err)
				most = max(most, residentMB(b, node.worker().Pid)+float64(supervisor.RSS-supervisor.Shared)/(1<<20))
			}
			b.ReportMetric(most, fmt.Sprintf("MB-at-%dfps", fps))
			a.terminate()
		}
	}
}
