package e2e

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/internal/relaytest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// fault is something that befalls a busy node. It returns what ends it, if anything does.
type fault func(tb testing.TB, victim *process, network *relaytest.Relay) (end func())

var faults = map[string]fault{
	"killed": func(_ testing.TB, victim *process, _ *relaytest.Relay) func() {
		victim.kill()
		return nil
	},
	"frozen": func(_ testing.TB, victim *process, _ *relaytest.Relay) func() {
		victim.signalGroup(syscall.SIGSTOP)
		return func() { victim.signalGroup(syscall.SIGCONT) }
	},
	"cut off": func(_ testing.TB, _ *process, network *relaytest.Relay) func() {
		return network.Hold()
	},
	"worker crashes": func(tb testing.TB, victim *process, _ *relaytest.Relay) func() {
		require.NoError(tb, victim.worker().SendSignal(syscall.SIGKILL))
		return func() {}
	},
}

// twoNodes is a live camera whose GOPs two nodes take in turn.
type twoNodes struct {
	*appliance
	victim  *process
	network *relaytest.Relay
	results *follower
}

func startTwoNodes(tb testing.TB) twoNodes {
	c := twoNodes{appliance: startAppliance(tb, "--executors", "0")}
	c.addNode("survivor")
	c.victim, c.network = c.addNodeBehindRelay("victim")
	c.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(tb)})
	c.results = c.follow("hall")
	c.results.waitForNode("survivor")
	return c
}

// suffer strikes the victim in the middle of a GOP, and returns when all is well again.
func (c twoNodes) suffer(strike fault) {
	// On a busy machine the GOP may be over by the time that its first result is seen.
	waitFor(c.tb, "the victim to be in mid-GOP", func() bool {
		results := c.results.all()
		last := results[len(results)-1]
		return last.Node == "victim" && last.Frame%hall.FPS < hall.FPS-1
	})
	end := strike(c.tb, c.victim, c.network)
	c.results.more(3 * hall.FPS)
	if end != nil {
		end()
		c.results.waitForNode("victim")
		c.results.more(hall.FPS)
	}
	c.results.requireWhole(hall)
}

func TestNoFrameIsLostWithANode(t *testing.T) {
	for name, strike := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startTwoNodes(t)
			c.suffer(strike)
			switch name {
			case "killed":
				require.Equal(t, api.NodeLost, c.node("victim").State)
				require.True(t, c.logged(api.EventLost, "victim"))
			case "worker crashes":
				require.True(t, c.logged(api.EventFailure, "victim"))
			default:
				require.True(t, c.logged(api.EventSuspect, "victim"))
				require.True(t, c.logged(api.EventReplay, "hall"))
			}
		})
	}
}

func BenchmarkPauseWhenANodeFails(b *testing.B) {
	for name, strike := range faults {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				c := startTwoNodes(b)
				c.suffer(strike)
				longest = max(longest, longestPause(c.results.all()))
				c.kill()
			}
			b.ReportMetric(float64(longest.Milliseconds()), "pause-ms")
		})
	}
}

func TestAFreeNodeTakesOverFromTheOnlyBusyOne(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	a.resize(1)
	busy := a.addNode("busy")
	a.addNode("spare")
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	results.waitForNode("busy")
	require.Equal(t, api.NodeFree, a.node("spare").State)

	busy.signalGroup(syscall.SIGSTOP)
	results.waitForNode("spare")
	results.more(hall.FPS)
	results.requireWhole(hall)
}

// resizeLive goes through sizes 1, 4 and 2. It returns the longest that a size took to hold:
// from the request until every node inside it had its tasks, and the last result had come from any other.
func resizeLive(tb testing.TB) (slowest time.Duration, results *follower) {
	a := startAppliance(tb)
	for _, name := range []string{"one", "two", "three"} {
		a.addNode(name)
	}
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(tb)})
	results = a.follow("hall")
	results.more(1)

	for _, size := range []int{1, 4, 2} {
		asked := time.Now()
		a.resize(api.Size(size))
		var busy []string
		waitFor(tb, "the new size", func() bool {
			busy = nil
			for _, node := range a.cluster().Nodes {
				if node.State == api.NodeBusy && len(node.Tasks) > 0 {
					busy = append(busy, node.Name)
				}
			}
			slices.Sort(busy)
			return len(busy) == size && a.camera("hall").Topology.Components[1].Tasks == size
		})
		slowest = max(slowest, time.Since(asked))
		before := len(results.all())
		waitFor(tb, "exactly the busy nodes to take turns", func() bool {
			since := results.all()[before:]
			return len(since) > size*hall.FPS && slices.Equal(busy, nodesOf(since[len(since)-size*hall.FPS:]))
		})
		for _, line := range results.all()[before:] {
			if !slices.Contains(busy, line.Node) {
				slowest = max(slowest, line.received.Sub(asked))
			}
		}
	}
	results.requireWhole(hall)
	return slowest, results
}

func TestResizingLosesNothing(t *testing.T) {
	t.Parallel()
	resizeLive(t)
}

func BenchmarkResize(b *testing.B) {
	var effect, pause time.Duration
	for b.Loop() {
		slowest, results := resizeLive(b)
		effect, pause = max(effect, slowest), max(pause, longestPause(results.all()))
	}
	b.ReportMetric(float64(effect.Milliseconds()), "effect-ms")
	b.ReportMetric(float64(pause.Milliseconds()), "pause-ms")
}

func TestNoRawFrameCrossesALinkInAResize(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	_, one := a.addNodeBehindRelay("one")
	_, two := a.addNodeBehindRelay("two")
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	for _, size := range []api.Size{1, 2, 1, 2, 1} {
		results.more(hall.FPS * 2 / 3)
		a.resize(size)
	}
	results.more(hall.FPS)
	results.requireWhole(hall)

	first := results.all()[0]
	rawFrame := int64(first.Width * first.Height * 3 / 2)
	require.Less(t, (one.Bytes()+two.Bytes())/int64(len(results.all())), rawFrame/20)
	for _, component := range a.camera("hall").Topology.Components {
		require.Zero(t, component.Failures, "%s: a frame that was sent to a link would have failed", component.Name)
	}
}
