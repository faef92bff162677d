package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// eventClip is real footage where there is some.
func eventClip(tb testing.TB) string {
	if root := os.Getenv("MOBILESTORM_TESTDATA"); root != "" {
		return filepath.Join(root, "data", "clips", "event_720p_15.mp4")
	}
	return scene.Clip{Faces: 3, Width: 1280, Height: 720, Seconds: 30}.MP4(tb)
}

func BenchmarkPhoneFromJoinToFirstResult(b *testing.B) {
	var times []time.Duration
	file := eventClip(b)
	for b.Loop() {
		a := startAppliance(b, "--executors", "0")
		a.addCamera(api.CameraConfig{Name: "stage", URL: file})
		results := a.follow("stage")
		phone := startPhone(b).open(a.cluster().JoinURL)
		phone.fillIn("Name", "phone")
		pressed := time.Now()
		phone.press("Join")
		results.waitForNode("phone")
		times = append(times, time.Since(pressed))
		phone.close()
		a.kill()
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	b.ReportMetric(times[len(times)-1].Seconds(), "longest-s")
}

// BenchmarkPhoneAgainstNative gives one executor of each kind the same recording, one at a time.
func BenchmarkPhoneAgainstNative(b *testing.B) {
	file := eventClip(b)
	a := startAppliance(b, "--executors", "0")
	native := a.addNode("native")
	phone := a.addPhone("phone", 1)
	for b.Loop() {
		nativeFPS := a.timeJob(b, file, "native", family(int32(native.command.Process.Pid)), "native")
		phoneFPS := a.timeJob(b, file, "phone", phone.processes(), "phone")
		b.ReportMetric(phoneFPS/nativeFPS, "phone/native")
		stop := throttle(phone.renderers(), 4)
		a.timeJob(b, file, "phone", phone.processes(), "throttled")
		stop()
	}
}

// timeJob reports a node's frames a second by the clock, and by the processor time of all its processes.
func (a *appliance) timeJob(b *testing.B, file, name string, processes []*gopsutil.Process, label string) (fps float64) {
	for _, n := range a.cluster().Nodes {
		_, err := a.ChangeNode(b.Context(), api.DefaultCluster, n.ID, api.NodeChange{Paused: new(n.Name != name)})
		require.NoError(b, err)
	}
	a.waitForWorker(name)
	before := cpuSeconds(processes)
	job := a.finishJob(file)
	require.Equal(b, []api.JobShare{{Node: name, Frames: job.Frames}}, job.Shares)
	fps = float64(job.Frames) / job.Finished.Sub(job.Submitted).Seconds()
	b.ReportMetric(fps, label+"-fps")
	b.ReportMetric(float64(job.Frames)/(cpuSeconds(processes)-before), label+"-frames/cpu-s")
	return fps
}

// throttle lets processes run for one part in so many. DevTools' own throttling leaves Web Workers alone.
func throttle(processes []*gopsutil.Process, factor int) (stop func()) {
	const turn = 5 * time.Millisecond
	done := make(chan struct{})
	signal := func(signal syscall.Signal, wait time.Duration) {
		for _, p := range processes {
			_ = p.SendSignal(signal) // One may have ended.
		}
		time.Sleep(wait)
	}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			signal(syscall.SIGSTOP, time.Duration(factor-1)*turn)
			signal(syscall.SIGCONT, turn)
			select {
			case <-done:
				return
			default:
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

// BenchmarkPhoneMemory carries a live camera for ten minutes, and logs the page's memory in each.
func BenchmarkPhoneMemory(b *testing.B) {
	a := startAppliance(b, "--executors", "0")
	phone := a.addPhone("phone", 1)
	a.addCamera(api.CameraConfig{Name: "stage", URL: eventClip(b)})
	results, renderers := a.follow("stage"), phone.renderers()
	for b.Loop() {
		var minutes []uint64
		for range 10 {
			var readings []uint64
			for range 60 {
				time.Sleep(time.Second)
				readings = append(readings, largestResident(renderers)>>20)
			}
			slices.Sort(readings)
			minutes = append(minutes, readings[len(readings)/2])
		}
		b.Log("median MiB in each minute:", minutes)
		b.ReportMetric(float64(minutes[1]), "MiB-in-minute-2")
		b.ReportMetric(float64(minutes[9]), "MiB-in-minute-10")
	}
	analysed := slices.DeleteFunc(results.all(), func(line result) bool { return line.Skipped })
	b.ReportMetric(float64(len(analysed)), "frames")
	require.False(b, a.logged(api.EventFailure, "worker of phone"), "a restart of the worker would hide a leak")
}

func (t *tab) processes() []*gopsutil.Process {
	return family(int32(chromedp.FromContext(t.ctx).Browser.Process().Pid))
}

// renderers are the processes that run pages, with their workers and software decoders.
func (t *tab) renderers() []*gopsutil.Process {
	return slices.DeleteFunc(t.processes(), func(p *gopsutil.Process) bool {
		line, _ := p.Cmdline()
		return !strings.Contains(line, "--type=renderer")
	})
}

// family is a process with all its descendants.
func family(pid int32) []*gopsutil.Process {
	all := []*gopsutil.Process{{Pid: pid}}
	for i := 0; i < len(all); i++ {
		children, _ := all[i].Children() // Having none is an error.
		all = append(all, children...)
	}
	return all
}

func cpuSeconds(processes []*gopsutil.Process) (total float64) {
	for _, p := range processes {
		if times, err := p.Times(); err == nil {
			total += times.User + times.System
		}
	}
	return total
}

func largestResident(processes []*gopsutil.Process) (largest uint64) {
	for _, p := range processes {
		if memory, err := p.MemoryInfo(); err == nil {
			largest = max(largest, memory.RSS)
		}
	}
	return largest
}
