package e2e

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func Benchmark200NodeSessions(b *testing.B) {
	for b.Loop() {
		a, start := startAppliance(b, "--executors", "0"), time.Now()
		var results *follower
		for i := range 4 {
			a.addCamera(api.CameraConfig{Name: fmt.Sprint(i), URL: hall.MP4(b)})
			results = a.follow(fmt.Sprint(i))
		}
		a.addParrots(200)
		b.ReportMetric(time.Since(start).Seconds(), "s-to-join")

		serve := &gopsutil.Process{Pid: int32(a.command.Process.Pid)}
		results.more(3 * hall.FPS)
		_, _ = serve.Percent(0)
		for _, line := range results.more(30 * hall.FPS) {
			require.False(b, line.Skipped)
		}
		cpu, err := serve.Percent(0)
		require.NoError(b, err)
		require.Len(b, a.nodesIn(api.NodeBusy), 200)
		require.False(b, a.logged(api.EventLost, "") || a.logged(api.EventSuspect, ""))
		b.ReportMetric(cpu, "%-of-a-core")
		b.ReportMetric(residentMB(b, serve.Pid), "MB")
	}
}

// BenchmarkAPIWith200Nodes times what the dashboard polls each second, and what scripts and Prometheus ask for.
func BenchmarkAPIWith200Nodes(b *testing.B) {
	a := startAppliance(b, "--executors", "0")
	a.addParrots(200)
	b.Run("idle", a.measureIdling)

	for i := range 4 {
		a.addCamera(api.CameraConfig{Name: fmt.Sprint(i), URL: hall.MP4(b)})
	}
	a.follow("3").more(3 * hall.FPS)
	dashboard := []string{
		"/api/v1/status", "/api/v1/cameras", "/api/v1/clusters", "/api/v1/alerts", "/api/v1/clusters/default/activity",
	}
	for _, route := range append(dashboard, "/api/v1/clusters/default", "/api/v1/topologies", "/metrics") {
		b.Run(path.Base(route), func(b *testing.B) {
			var sent int
			for b.Loop() {
				// Asked for by name, as by a browser or Prometheus, gzip is left as it crosses the network.
				sent = len(a.get(b, route, http.Header{"Accept-Encoding": {"gzip"}}))
			}
			b.ReportMetric(float64(sent)/1000, "kB-sent")
		})
	}
}

func (a *appliance) measureIdling(b *testing.B) {
	time.Sleep(settling)
	for b.Loop() {
		b.ReportMetric(percentOfACore(15*time.Second, a.pid()), "%-of-a-core")
	}
}
