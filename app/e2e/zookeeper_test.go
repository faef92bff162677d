package e2e

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/internal/relaytest"
	"github.com/mobilestorm/mobilestorm/nimbus/store/zktest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func startOnZooKeeper(tb testing.TB, address, name string, flags ...string) *appliance {
	tb.Helper()
	flags = append([]string{"--zookeeper", address, "--name", name}, flags...)
	return startApplianceWith(tb, []string{"MOBILESTORM_TOKEN=shared-by-the-appliances"}, flags...)
}

func (a *appliance) status() api.Status {
	a.tb.Helper()
	status, err := a.Status(a.tb.Context())
	require.NoError(a.tb, err)
	return status
}

func (a *appliance) leads() bool {
	return slices.ContainsFunc(a.status().Appliances, func(other api.Appliance) bool { return other.Self && other.Leader })
}

// killTheLeader returns how long the cluster was without one.
func killTheLeader(tb testing.TB) time.Duration {
	zk := zktest.Start(tb)
	leader := startOnZooKeeper(tb, zk.Addr, "first")
	waitFor(tb, "the first to lead", leader.leads)
	heir := startOnZooKeeper(tb, zk.Addr, "second")
	elsewhere := startOnZooKeeper(tb, zk.Addr, "far", "--site", "another venue", "--executors", "0")
	leader.addNode("laptop")
	require.False(tb, heir.leads())

	file := hall.MP4(tb)
	heir.addCamera(api.CameraConfig{Name: "stays", URL: file})
	leader.addCamera(api.CameraConfig{Name: "moves", URL: startIPCamera(tb, file, "u", "p").url, Username: "u", Password: "p"})
	leader.addCamera(api.CameraConfig{Name: "pushed"})
	stays := heir.follow("stays")
	stays.waitForNode("laptop")
	heir.waitForCamera("moves", api.CameraElsewhere)

	killed := time.Now()
	leader.kill()
	waitFor(tb, "a new leader", heir.leads)
	leaderless := time.Since(killed)

	heir.waitForCamera("moves", api.CameraLive)
	heir.follow("moves").waitForNode("laptop")
	require.Equal(tb, api.CameraElsewhere, elsewhere.camera("moves").State)
	require.Contains(tb, heir.camera("pushed").Error, "not running")
	stays.requireWhole(hall)

	leader.restart()
	leader.waitForCamera("pushed", api.CameraWaiting)
	require.Equal(tb, api.CameraElsewhere, leader.camera("moves").State, "a camera has one home")
	return leaderless
}

func TestKillingTheLeaderInterruptsNoOtherAppliance(t *testing.T) {
	t.Parallel()
	killTheLeader(t)
}

func BenchmarkNewLeader(b *testing.B) {
	var longest time.Duration
	for b.Loop() {
		longest = max(longest, killTheLeader(b))
	}
	b.ReportMetric(float64(longest.Milliseconds()), "leaderless-ms")
}

func TestVideoFlowsWhileZooKeeperIsDown(t *testing.T) {
	t.Parallel()
	zk := zktest.Start(t)
	first := startOnZooKeeper(t, zk.Addr, "first", "--executors", "0")
	second := startOnZooKeeper(t, zk.Addr, "second", "--executors", "0")
	laptop := second.addNode("laptop")
	// Frames wait for the only node while it restarts and is tried again.
	second.addCamera(api.CameraConfig{Name: "hall", URL: startIPCamera(t, hall.MP4(t), "", "").url, MaxDelay: 10})
	results := second.follow("hall")
	results.more(1)

	zk.Stop()
	waitFor(t, "the operator to be told", func() bool { return strings.Contains(strings.Join(second.status().Notices, ""), "ZooKeeper") })
	_, err := second.AddCamera(t.Context(), api.DefaultCluster, api.CameraConfig{Name: "new"})
	refusal, _ := errors.AsType[*api.Error](err)
	require.NotNil(t, refusal, err)
	require.Equal(t, api.Unavailable, refusal.Code)
	require.Contains(t, refusal.Message, "ZooKeeper")

	laptop.kill()
	start(t, nil, binary(t), laptop.command.Args[1:]...)
	newcomer := startNode(t, second.cluster().JoinURL, "newcomer")
	waitFor(t, "the newcomer to be told to wait", func() bool { return strings.Contains(newcomer.stderr.String(), "ZooKeeper") })
	results.more(2 * hall.FPS)

	zk.ExpireSessions()
	results.waitForNode("newcomer")
	waitFor(t, "one leader", func() bool { return len(first.status().Appliances) == 2 && first.leads() != second.leads() })
	second.addCamera(api.CameraConfig{Name: "new"})
	require.Equal(t, api.CameraElsewhere, first.camera("hall").State, "an outage moves no camera")
	results.requireWhole(hall)
}

func TestNoVideoCrossesTheLinkToAFarNimbus(t *testing.T) {
	t.Parallel()
	const oneWay = 100 * time.Millisecond
	zk := zktest.Start(t)
	toZooKeeper, toCloud := relaytest.Start(t, zk.Addr, oneWay), relaytest.Start(t, "", oneWay)
	port := freePort(t)
	toCloud.Aim("127.0.0.1:" + strconv.Itoa(port))
	cloud := startOnZooKeeper(t, zk.Addr, "cloud", "--site", "cloud", "--https-port", strconv.Itoa(port), "--public-url", "https://"+toCloud.Address)
	waitFor(t, "the cloud to lead", cloud.leads)
	venue := startOnZooKeeper(t, toZooKeeper.Address, "venue", "--site", "venue")
	venue.addNode("laptop")

	clip := scene.Clip{Faces: 2, Width: 1280, Height: 720, FPS: 15, Seconds: 2}
	file := clip.MP4(t)
	venue.addCamera(api.CameraConfig{Name: "hall", URL: file})
	results := venue.follow("hall")
	results.waitForNode("laptop")
	results.waitForNode("venue")

	before := toZooKeeper.Bytes()
	results.more(2 * clip.Frames())
	video, err := os.Stat(file)
	require.NoError(t, err)
	require.Less(t, toZooKeeper.Bytes()-before, video.Size()/20, "ZooKeeper gets heartbeats only")
	require.Zero(t, toCloud.Bytes())
	require.Equal(t, []string{"laptop", "venue"}, nodesOf(results.all()))
	results.requireWhole(clip)
}

func TestAnApplianceWithAnotherKeyIsToldHowToJoin(t *testing.T) {
	t.Parallel()
	zk := zktest.Start(t)
	startOnZooKeeper(t, zk.Addr, "first", "--executors", "0")
	_, stderr, status := run(t, "serve", "--zookeeper", zk.Addr, "--data", t.TempDir(), "--host", "127.0.0.1",
		"--http-port", "0", "--https-port", "0", "--rtsp-port", "0", "--webrtc-port", "0")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "MOBILESTORM_TOKEN")
}
