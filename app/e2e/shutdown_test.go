package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/internal/relaytest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestANodeAndAnApplianceFinishTheWorkInHand(t *testing.T) {
	t.Parallel()
	c := startTwoNodes(t)
	c.suffer(func(testing.TB, *process, *relaytest.Relay) func() {
		c.victim.terminate()
		return nil
	})
	require.True(t, c.logged(api.EventLeft, "victim"))
	require.False(t, c.logged(api.EventReplay, "went away"))

	// Results wait for later frames, so some are always owed.
	received := c.camera("hall").FramesReceived
	c.terminate()
	waitFor(t, "the last results", func() bool {
		results := c.results.all()
		return results[len(results)-1].Frame+1 >= int(received)
	})
	c.results.requireWhole(hall)
}

func BenchmarkTimeToExit(b *testing.B) {
	var node, appliance time.Duration
	timed := func(p *process) time.Duration {
		start := time.Now()
		p.terminate()
		return time.Since(start)
	}
	for b.Loop() {
		c := startTwoNodes(b)
		c.results.waitForNode("victim")
		node, appliance = max(node, timed(c.victim)), max(appliance, timed(c.process))
	}
	b.ReportMetric(float64(node.Milliseconds()), "ms-node")
	b.ReportMetric(float64(appliance.Milliseconds()), "ms-appliance")
}
