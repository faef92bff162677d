package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/app/internal/scaffold"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const examples = "../../pipeline/examples/"

// buildModule has no time limit, since the first build compiles Go's own library for WebAssembly.
func buildModule(tb testing.TB, dir string) []byte {
	tb.Helper()
	module, err := scaffold.Module(tb.Context(), dir, tb.Output())
	require.NoError(tb, err)
	return module
}

func (a *appliance) submitTopology(request api.NewTopology) {
	a.tb.Helper()
	_, err := a.SubmitTopology(a.tb.Context(), api.DefaultCluster, request)
	require.NoError(a.tb, err)
}

func (a *appliance) component(topology, name string) api.GraphComponent {
	a.tb.Helper()
	graph, err := a.Topology(a.tb.Context(), topology)
	require.NoError(a.tb, err)
	return graph.Components[slices.IndexFunc(graph.Components, func(c api.GraphComponent) bool { return c.Name == name })]
}

// topologyCommand starts "mobilestorm topology ..." against the appliance.
func (a *appliance) topologyCommand(args ...string) *process {
	a.tb.Helper()
	return start(a.tb, []string{"GOPROXY=off"}, binary(a.tb), slices.Concat([]string{"topology"}, args, []string{"--data", a.data})...)
}

func (p *process) requireSuccess() {
	p.tb.Helper()
	<-p.exited
	require.Zero(p.tb, p.wait(), p.stderr.String())
}

func TestThreeCommandsRunOnesOwnBolt(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	a.addNode("laptop")
	dir := filepath.Join(t.TempDir(), "hello")
	a.topologyCommand("new", dir).requireSuccess()
	source, err := os.ReadFile(filepath.Join(dir, "main.go"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(strings.Replace(string(source), `"!"`, `" <b>mine"`, 1)), 0o600))
	a.topologyCommand("submit", dir).requireSuccess()
	tail := a.topologyCommand("tail", "hello")
	tail.await(`out  HELLO 1 <b>mine\n`)
	require.Equal(t, []string{"laptop"}, a.component("hello", "shout").Nodes)

	// A phone that comes later runs it too.
	phone := a.addPhone("phone", 1)
	waitFor(t, "the phone to load the code", func() bool { return len(a.component("hello", "shout").Nodes) == 2 })
	setPaused := func(paused bool) {
		_, err := a.ChangeNode(t.Context(), api.DefaultCluster, a.node("laptop").ID, api.NodeChange{Paused: &paused})
		require.NoError(t, err)
	}
	setPaused(true)
	waitFor(t, "the phone to be alone", func() bool { return slices.Equal(a.component("hello", "shout").Nodes, []string{"phone"}) })
	tail.await(fmt.Sprintf(`HELLO %d <b>mine`, strings.Count(tail.stdout.String(), "\n")+3))
	setPaused(false)
	phone.close()

	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Topologies")
	dashboard.waitForCard("hello", "Running", "greetings", "shout", "shuffle")
	dashboard.waitForText("HELLO 1 <b>mine")
	dashboard.use("Pause")
	dashboard.waitForCard("hello", "Paused")
	dashboard.use("Resume")
	dashboard.use("Rebalance")
	dashboard.submit("tasks0", "3")
	waitFor(t, "the rebalance", func() bool { return a.component("hello", "shout").MostTasks == 3 })

	// The appliance keeps the code, and the node is sent it again.
	a.restart()
	require.Equal(t, 1, tail.wait())
	tail = a.topologyCommand("tail", "hello")
	tail.await(`HELLO 1 <b>mine`)
	dashboard.waitUntil(`!document.body.innerText.includes("out of date")`)
	dashboard.use("Kill")
	dashboard.confirm()
	dashboard.waitForText("Run your own code")
	require.Equal(t, 1, tail.wait())
	require.Contains(t, tail.stderr.String(), "was killed")
}

// wordCountJSON is the job with a slow spout, and with one input of the caller's.
func wordCountJSON(countsInput string) []byte {
	return fmt.Appendf(nil, `{"name": "totals", "finite": true, "time_limit_ns": 5000000000, "components": [
		{"name": "lines", "kind": "user/lines", "home": true, "config": {"passes": 100, "lines_per_second": 100}},
		{"name": "split", "kind": "user/split", "inputs": [{"from": "lines", "grouping": "shuffle"}]},
		{"name": "count", "kind": "user/count", "inputs": [%s]},
		{"name": "counts", "kind": "output", "home": true, "inputs": [{"from": "count", "grouping": "shuffle"}]}]}`, countsInput)
}

func TestWordCountIsExactThoughANodeIsKilled(t *testing.T) {
	t.Parallel()
	module := buildModule(t, examples+"wordcount/job")
	a := startAppliance(t)
	victim := a.addNode("victim")
	for message, request := range map[string]api.NewTopology{
		"the module cannot be run":        {Module: []byte("#!/bin/sh")},
		"cycle: count -> counts -> count": {Module: module, JSON: wordCountJSON(`{"from": "counts", "grouping": "fields"}`)},
		`"count": its input "spilt"`:      {Module: module, JSON: wordCountJSON(`{"from": "spilt", "grouping": "fields"}`)},
		`"count": grouping "by word"`:     {Module: module, JSON: wordCountJSON(`{"from": "split", "grouping": "by word"}`)},
	} {
		_, err := a.SubmitTopology(t.Context(), api.DefaultCluster, request)
		require.ErrorContains(t, err, message)
	}

	a.submitTopology(api.NewTopology{Module: module, JSON: wordCountJSON(`{"from": "split", "grouping": "fields"}`)})
	tail := a.topologyCommand("tail", "totals", "--json")
	waitFor(t, "the victim to count", func() bool {
		count := a.component("totals", "count")
		return count.Received > 0 && slices.Contains(count.Nodes, "victim")
	})
	victim.kill()
	require.Zero(t, tail.wait())
	require.True(t, a.logged(api.EventReplay, "totals starts again"))

	counts := map[string]string{}
	for line := range strings.Lines(tail.stdout.String()) {
		var output api.Output
		require.NoError(t, json.Unmarshal([]byte(line), &output))
		counts[output.Key] += output.Text
	}
	require.Equal(t, map[string]string{
		"the": "600", "hall": "200", "band": "200", "plays": "200", "doors": "100", "open": "100", "and": "100",
		"fills": "100", "sings": "100", "lights": "100", "go": "100", "down": "100", "on": "100",
	}, counts)

	a.submitTopology(api.NewTopology{Module: buildModule(t, examples+"wordcount/stream")})
	a.topologyCommand("tail", "wordcount").await(`(?s)counts  band  \d+\n.*counts  band  \d+\n`)
}

func TestBoltsOnACamera(t *testing.T) {
	t.Parallel()
	applause, trouble := buildModule(t, examples+"applause"), buildModule(t, "testdata/trouble")
	a := startAppliance(t)
	_, err := a.SubmitTopology(t.Context(), api.DefaultCluster, api.NewTopology{Module: applause})
	require.ErrorContains(t, err, `no camera named "demo"`)
	a.addCamera(api.CameraConfig{Name: "demo", URL: hall.MP4(t), MaxDelay: 10})
	results := a.follow("demo")
	a.submitTopology(api.NewTopology{Module: applause})
	a.topologyCommand("tail", "applause").await(`level  [█░]{20} \d+% smiling`)
	require.NoError(t, a.KillTopology(t.Context(), "applause"))

	a.submitTopology(api.NewTopology{Module: trouble})
	tail := a.topologyCommand("tail", "trouble")
	tail.await(fmt.Sprintf(`sizes  \(%d,%d\)`, results.more(1)[0].Width, results.more(1)[0].Height))
	waitFor(t, "the loop's error", func() bool { return strings.Contains(tail.stderr.String(), "spin failed on appliance") })
	waitFor(t, "the error to be counted", func() bool { return a.component("trouble", "spin").Errors > 0 })
	results.more(hall.FPS)
	results.requireWhole(hall)

	t.Run("privacy mode keeps the frames back", func(t *testing.T) {
		if a.status().Detector != facedetect.YuNet {
			t.Skip("privacy mode needs YuNet")
		}
		_, err := a.ChangeCamera(t.Context(), "demo", api.CameraChange{Privacy: new(true)})
		require.NoError(t, err)
		waitFor(t, "the frames under way to drain", func() bool { return a.component("trouble", "measure").Received == 0 })
		before := tail.stdout.String()
		a.follow("demo").more(2 * hall.FPS)
		require.Equal(t, before, tail.stdout.String())
	})
}
