package e2e

import (
	"slices"
	"testing"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (a *appliance) nodesIn(state api.NodeState) (nodes []api.Node) {
	return slices.DeleteFunc(a.cluster().Nodes, func(n api.Node) bool { return n.State != state })
}

func TestAutoKeepsOneNodeInReserveAndReplacesOneThatDies(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	nodes := map[string]*process{}
	for _, name := range []string{"one", "two", "three"} {
		nodes[name] = a.addNode(name)
	}
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(1)
	a.resize(api.AutoSize)

	var busy, free []api.Node
	waitFor(t, "a node to be let go", func() bool {
		busy, free = a.nodesIn(api.NodeBusy), a.nodesIn(api.NodeFree)
		return len(busy) == 2 && len(free) == 1
	})
	require.Contains(t, free[0].Reason, "saves power")
	nodes[busy[0].Name].kill()
	results.waitForNode(free[0].Name)
	results.more(hall.FPS)
	results.requireWhole(hall)
}

func TestANodeThatGetsTheSampleWrongIsRefusedAndSeesNoVideo(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(1)
	err := runParrot(t.Context(), a.cluster().JoinURL, node.Hello{Name: "blind"}, nil)
	require.ErrorContains(t, err, "it got the built-in sample wrong: it found 0 faces where there are 3")
	require.True(t, a.logged(api.EventFailure, "blind cannot be given work"))
	results.more(hall.FPS)
	require.Equal(t, []string{"appliance"}, nodesOf(results.all()))
}

func TestANodeGetsOnlyTheCodecsThatItDeclares(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addParrots(1, codec.VP8)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.more(3 * hall.FPS)
	require.Equal(t, []string{"appliance"}, nodesOf(results.all()))
	waitFor(t, "the reason", func() bool { return a.node("parrot 0").Reason == "It cannot decode the video that the cameras send." })
}

func residentMB(tb testing.TB, pid int32) float64 {
	memory, err := (&gopsutil.Process{Pid: pid}).MemoryInfo()
	require.NoError(tb, err)
	return float64(memory.RSS) / (1 << 20)
}
