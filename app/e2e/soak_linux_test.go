package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// scoped ends what a harness function starts at the end of one round, and not of the whole benchmark.
type scoped struct {
	testing.TB
	cleanups []func()
}

func (s *scoped) Cleanup(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *scoped) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// churn has a node, a camera, a job and a viewer of every kind come and go.
func churn(a appliance, round int, file string) {
	tb := &scoped{TB: a.tb}
	defer tb.end()
	a.process = &process{tb: tb, command: a.command, exited: a.exited}

	name := fmt.Sprint("guest ", round)
	node := a.addNode(name)
	guest := a.addCamera(api.CameraConfig{Name: name})
	publish(tb, file, guest.RTSPPublishURL, "-stream_loop", "-1")
	results := a.follow(name)
	results.more(hall.FPS)
	a.tapEveryOutput(guest)
	tapHTTP(tb, strings.Replace(a.local(a.camera(fmt.Sprint(round%3)).WHEPURL), "/whep/", "/stream/", 1))
	job := a.submitJob(api.NewJob{}, file)
	results.more(6 * hall.FPS)
	a.jobResults(job.ID)

	require.NoError(tb, a.RemoveJob(tb.Context(), job.ID))
	require.NoError(tb, a.RemoveCamera(tb.Context(), name))
	if round%2 == 0 {
		node.kill()
	} else {
		node.terminate()
	}
}

func (a *appliance) metric(name string) float64 {
	request, err := http.NewRequestWithContext(a.tb.Context(), http.MethodGet, a.url+"/metrics", nil)
	require.NoError(a.tb, err)
	request.Header.Set("Authorization", "Bearer "+a.token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(a.tb, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(a.tb, err)
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(text)[1]), 64)
	require.NoError(a.tb, err)
	return value
}

// BenchmarkSoak reports how each reading grew, from the least of the second fifth of the run to the least of the last.
// Run it with -benchtime 30m -timeout 0.
func BenchmarkSoak(b *testing.B) {
	a, file := startAppliance(b), hall.MP4(b)
	for i := range 3 {
		a.addCamera(api.CameraConfig{Name: fmt.Sprint(i), URL: file})
	}
	worker := a.worker()
	descriptors := func(p *gopsutil.Process) float64 {
		count, err := p.NumFDs()
		require.NoError(b, err)
		return float64(count)
	}
	readings := map[string][]float64{}
	for round := 0; b.Loop(); round++ {
		churn(*a, round, file)
		for name, value := range map[string]float64{
			"MB": residentMB(b, int32(a.command.Process.Pid)), "goroutines": a.metric("go_goroutines"), "fds": a.metric("process_open_fds"),
			"worker-MB": residentMB(b, worker.Pid), "worker-fds": descriptors(worker),
		} {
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
