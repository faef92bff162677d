package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// heavy is analysed in static mode, so that scanning less often cannot stand in for scheduling well.
var heavy = scene.Clip{Faces: 2, Width: 1280, Height: 720, FPS: 15, Seconds: 4}

func (a *appliance) addHeavyCamera(name, file string) *follower {
	a.addCamera(api.CameraConfig{Name: name, URL: file, Mode: "static"})
	return a.follow(name)
}

// needOf is the share of a core that a node spends on the one camera that there is.
func needOf(node *process, results *follower) float64 {
	results.more(2 * heavy.FPS)
	return coresUsed(func() { results.more(heavy.Frames()) }, node.worker().Pid)
}

// The thesis's main result.
func BenchmarkFourNodesAtFortyPercentCarryACamera(b *testing.B) {
	for b.Loop() {
		a := startAppliance(b, "--executors", "0")
		nodes := []*process{a.addNode("phone 0")}
		results := a.addHeavyCamera("hall", heavy.MP4(b))
		need := needOf(nodes[0], results)
		for i := 1; i < 4; i++ {
			nodes = append(nodes, a.addNode(fmt.Sprint("phone ", i)))
		}
		results.more(4 * heavy.FPS)
		for _, node := range nodes {
			capCPU(b, node, 0.4*need)
		}
		// The delay follows the latency by playing a tenth slower.
		results.more(20 * heavy.FPS)
		viewer := watchInBrowser(b, a.camera("hall").ViewerURL)
		latest, boxed, shown := results.more(5*heavy.FPS), 0, 20
		for range shown {
			if _, hasBox := sight(viewer.screenshot(), heavy); hasBox {
				boxed++
			}
		}
		results.requireWhole(heavy)

		var latency float64
		for _, line := range latest {
			latency = max(latency, line.LatencyMS)
		}
		b.ReportMetric(100*need, "%-of-a-core-needed")
		b.ReportMetric(latency, "ms-worst-latency")
		b.ReportMetric(float64(viewer.longestStall().Milliseconds()), "ms-longest-stall")
		b.ReportMetric(100*float64(boxed)/float64(shown), "%-shown-with-boxes")
	}
}

// throughput is the frames a second that are analysed once the queues have filled.
func (a *appliance) throughput() float64 {
	const settling, measuring = 7 * time.Second, 15 * time.Second
	analysed := func() (frames uint64) {
		cameras, err := a.Cameras(a.tb.Context())
		require.NoError(a.tb, err)
		for _, camera := range cameras {
			frames += camera.FramesAnalysed
		}
		return frames
	}
	time.Sleep(settling)
	before := analysed()
	time.Sleep(measuring)
	return float64(analysed()-before) / measuring.Seconds()
}

func BenchmarkUnequalNodesReachTheirSum(b *testing.B) {
	for b.Loop() {
		a, file := startAppliance(b, "--executors", "0"), heavy.MP4(b)
		nodes := []*process{a.addNode("0")}
		need := needOf(nodes[0], a.addHeavyCamera("first", file))
		nodes = append(nodes, a.addNode("1"), a.addNode("2"))
		for i, node := range nodes {
			capCPU(b, node, 0.4*need*float64(int(1)<<i))
		}
		// They can do 2.8 cameras in all.
		for i := range 3 {
			a.addHeavyCamera(fmt.Sprint("more ", i), file)
		}
		workOnly := func(works func(int) bool) float64 {
			for i := range nodes {
				_, err := a.ChangeNode(b.Context(), api.DefaultCluster, a.node(fmt.Sprint(i)).ID, api.NodeChange{Paused: new(!works(i))})
				require.NoError(b, err)
			}
			return a.throughput()
		}
		together, separately := workOnly(func(int) bool { return true }), 0.0
		for alone := range nodes {
			separately += workOnly(func(i int) bool { return i == alone })
		}
		b.ReportMetric(together, "fps-together")
		b.ReportMetric(100*together/separately, "%-of-the-sum")
	}
}

func BenchmarkThreeTimesCapacity(b *testing.B) {
	for b.Loop() {
		a, file := startAppliance(b, "--executors", "0"), heavy.MP4(b)
		node := a.addNode("phone")
		results := a.addHeavyCamera("stage", file)
		capCPU(b, node, 2*needOf(node, results))
		for i := range 5 {
			a.addHeavyCamera(fmt.Sprint(i), file)
		}
		memory := func() float64 { return residentMB(b, int32(a.command.Process.Pid)) + residentMB(b, node.worker().Pid) }
		results.more(20 * heavy.FPS)
		early, latency := memory(), 0.0
		for range 2 {
			for _, line := range results.more(20 * heavy.FPS) {
				latency = max(latency, line.LatencyMS)
			}
		}
		grown, load := memory()-early, a.cluster().Load
		require.Equal(b, api.LoadShedding, load.State)

		for i := range 5 {
			require.NoError(b, a.RemoveCamera(b.Context(), fmt.Sprint(i)))
		}
		dropped, recovery := time.Now(), time.Duration(0)
		for _, line := range results.more(15 * heavy.FPS) {
			if line.Skipped {
				recovery = max(recovery, line.received.Sub(dropped))
			}
		}
		require.Equal(b, api.LoadOK, a.cluster().Load.State)
		b.ReportMetric(load.Percent, "%-load-shown")
		b.ReportMetric(float64(load.NodesNeeded), "nodes-advised")
		b.ReportMetric(latency, "ms-worst-latency")
		b.ReportMetric(grown, "MB-grown-in-40s")
		b.ReportMetric(float64(recovery.Milliseconds()), "ms-to-last-skipped")
	}
}
