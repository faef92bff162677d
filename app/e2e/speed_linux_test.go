package e2e

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// eventSeconds is the length of eventClip.
const eventSeconds = 30

// timed runs a command to its end, and returns its seconds by the clock and of CPU time.
func timed(b *testing.B, env []string, program string, args ...string) (wall, cpu float64) {
	began, p := time.Now(), start(b, env, program, args...)
	<-p.exited
	state := p.command.ProcessState
	require.Zero(b, state.ExitCode())
	return time.Since(began).Seconds(), (state.UserTime() + state.SystemTime()).Seconds()
}

// BenchmarkSpeedOfAnalyze gives each kind of work beside FFmpeg's plain decoding of the same file, both on one core.
func BenchmarkSpeedOfAnalyze(b *testing.B) {
	event := eventClip(b)
	second := ffmpegFile(b, "second.mp4", "-i", event, "-t", "1", "-c", "copy")
	large := ffmpegFile(b, "4k.mp4", "-i", event, "-t", "10", "-s", "3840x2160", "-preset", "superfast", "-bf", "0", "-g", "15", "-b:v", "10M")
	crowd := scene.Clip{Faces: 60, Width: 1920, Height: 1080, Seconds: 10}.MP4(b)
	for _, work := range [][]string{
		{"boxes", event, "--no-attributes"},
		{"attributes", event},
		{"a second", second},
		{"4K", large},
		{"crowd", crowd, "--min-face", "1.5%"},
		{"static", event, "--no-attributes", "--mode", "static"},
		{"blur", event, "--no-attributes", "--blur", b.TempDir() + "/blurred.mp4"},
	} {
		b.Run(work[0], func(b *testing.B) {
			var ours, decoding float64
			for b.Loop() {
				_, cpu := timed(b, nil, "taskset", append([]string{"-c", "0", binary(b), "analyze"}, work[1:]...)...)
				ours += cpu
				_, cpu = timed(b, nil, "taskset", "-c", "0", "ffmpeg", "-nostdin", "-threads", "1", "-i", work[1], "-f", "null", "-")
				decoding += cpu
			}
			b.ReportMetric(ours/float64(b.N), "cpu-s")
			b.ReportMetric(ours/decoding, "x-decoding")
		})
	}
}

// BenchmarkSpeedOnTenMinutes compares one core with two, and with a batch job on two.
func BenchmarkSpeedOnTenMinutes(b *testing.B) {
	file := ffmpegFile(b, "long.mp4", "-stream_loop", strconv.Itoa(600/eventSeconds-1), "-i", eventClip(b), "-c", "copy")
	a := startAppliance(b, "--executors", "2")
	a.waitForWorker("appliance")
	var one, two, job float64
	for b.Loop() {
		wall, _ := timed(b, nil, "taskset", "-c", "0", binary(b), "analyze", file)
		one += wall
		wall, _ = timed(b, nil, "taskset", "-c", "0,1", binary(b), "analyze", file)
		two += wall
		wall, _ = timed(b, []string{"MOBILESTORM_TOKEN=" + a.token}, binary(b), "analyze", "--server", a.url, file)
		job += wall
	}
	b.ReportMetric(one/float64(b.N), "s-on-one-core")
	b.ReportMetric(one/two, "x-on-two")
	b.ReportMetric(one/job, "x-as-a-job")
}

func BenchmarkSpeedOfALiveCamera(b *testing.B) {
	file := eventClip(b)
	for b.Loop() {
		_, cpu := timed(b, nil, binary(b), "analyze", "--executors", "1", file)
		a := startAppliance(b, "--executors", "0")
		node := a.addNode("laptop")
		publish(b, file, a.addCamera(api.CameraConfig{Name: "stage"}).RTSPPublishURL, "-stream_loop", "-1")
		a.follow("stage").more(60)
		b.ReportMetric(percentOfACore(eventSeconds*time.Second, withDescendants(a.pid(), node.pid())...), "%-of-a-core-live")
		b.ReportMetric(100*cpu/eventSeconds, "%-in-analyze")
		node.terminate()
		a.terminate()
	}
}

func BenchmarkSpeedWith100Viewers(b *testing.B) {
	const viewers, while = 100, 15 * time.Second
	file := eventClip(b)
	for name, watch := range map[string]func(*testing.B, string) tap{
		"WebRTC": func(b *testing.B, whep string) tap { return tapWHEP(b, whep) },
		"HTTP":   func(b *testing.B, whep string) tap { return tapHTTP(b, strings.Replace(whep, "/whep/", "/stream/", 1)) },
	} {
		b.Run(name, func(b *testing.B) {
			a := startAppliance(b, "--viewer-budget", "200")
			camera := a.addCamera(api.CameraConfig{Name: "stage"})
			publish(b, file, camera.RTSPPublishURL, "-stream_loop", "-1")
			a.follow("stage").more(30)
			var last tap
			for range viewers {
				last = watch(b, a.local(camera.WHEPURL))
			}
			for b.Loop() {
				received := len(last.data.String())
				b.ReportMetric(percentOfACore(while, a.pid()), "%-of-a-core")
				b.ReportMetric(float64(len(last.data.String())-received)*8/1e6/while.Seconds(), "Mbit/s-each")
			}
		})
	}
}

func BenchmarkSpeedOfAnIdleAppliance(b *testing.B) {
	for b.Loop() {
		began, a := time.Now(), startAppliance(b)
		b.ReportMetric(time.Since(began).Seconds(), "s-to-answer")
		a.waitForWorker("appliance")
		b.ReportMetric(time.Since(began).Seconds(), "s-to-take-work")
		time.Sleep(settling)
		b.ReportMetric(percentOfACore(20*time.Second, withDescendants(a.pid())...), "%-of-a-core")
		a.terminate()
	}
}
