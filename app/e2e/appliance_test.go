package e2e

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// appliance is a running "mobilestorm serve" on loopback.
type appliance struct {
	*process
	*api.Client
	// url is the plain HTTP address, and signIn the link that was printed.
	url, signIn string
	data, token string

	env, args []string
}

// startAppliance serves with one executor, on free ports. Later flags override earlier ones.
func startAppliance(tb testing.TB, flags ...string) *appliance {
	tb.Helper()
	return startApplianceWith(tb, nil, flags...)
}

func startApplianceWith(tb testing.TB, env []string, flags ...string) *appliance {
	tb.Helper()
	a := &appliance{data: tb.TempDir(), env: env}
	a.args = append([]string{
		"serve", "--data", a.data, "--host", "127.0.0.1", "--name", "appliance", "--executors", "1",
		"--http-port", "0", "--https-port", "0", "--rtsp-port", "0", "--webrtc-port", "0",
	}, flags...)
	a.launch(tb)
	return a
}

func (a *appliance) launch(tb testing.TB) {
	tb.Helper()
	a.process = start(tb, a.env, binary(tb), a.args...)
	found := a.await(`(?s)((http://[^/]+:(\d+))/signin#\S+).*https://\S+:(\d+),.*rtsp://\S+:(\d+)\.`)
	a.signIn, a.url = found[0], found[1]
	a.args = append(a.args, "--http-port", found[2], "--https-port", found[3], "--rtsp-port", found[4])

	contact, err := config.ReadContact(a.data)
	require.NoError(tb, err)
	a.token = contact.Token
	a.Client, err = api.NewClient(a.url, a.token, nil)
	require.NoError(tb, err)
}

// restart kills the appliance, if it still runs, and starts it on the same ports and data.
func (a *appliance) restart(flags ...string) {
	a.tb.Helper()
	if a.running() {
		a.kill()
	}
	a.args = append(a.args, flags...)
	a.launch(a.tb)
}

// get reads a route as the operator.
func (a *appliance) get(tb testing.TB, route string, header http.Header) []byte {
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, a.url+route, nil)
	require.NoError(tb, err)
	maps.Copy(request.Header, header)
	request.Header.Set("Authorization", "Bearer "+a.token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(tb, err)
	defer reply.Body.Close()
	require.Equal(tb, http.StatusOK, reply.StatusCode)
	body, err := io.ReadAll(reply.Body)
	require.NoError(tb, err)
	return body
}

func (a *appliance) addCamera(config api.CameraConfig) api.Camera {
	a.tb.Helper()
	camera, err := a.AddCamera(a.tb.Context(), api.DefaultCluster, config)
	require.NoError(a.tb, err)
	return camera
}

func (a *appliance) camera(name string) api.Camera {
	a.tb.Helper()
	camera, err := a.Camera(a.tb.Context(), name)
	require.NoError(a.tb, err)
	return camera
}

func (a *appliance) waitForCamera(name string, state api.CameraState) (camera api.Camera) {
	a.tb.Helper()
	waitFor(a.tb, name+" to be "+string(state), func() bool {
		camera, _ = a.Camera(a.tb.Context(), name)
		return camera.State == state
	})
	return camera
}

func (a *appliance) cluster() api.Cluster {
	a.tb.Helper()
	cluster, err := a.Cluster(a.tb.Context(), api.DefaultCluster)
	require.NoError(a.tb, err)
	return cluster
}

// node returns the default cluster's node of this name, or the zero node.
func (a *appliance) node(name string) api.Node {
	a.tb.Helper()
	nodes := a.cluster().Nodes
	if i := slices.IndexFunc(nodes, func(n api.Node) bool { return n.Name == name }); i >= 0 {
		return nodes[i]
	}
	return api.Node{}
}

// waitForWorker waits until the node is there and its worker has passed its trial.
func (a *appliance) waitForWorker(name string) {
	a.tb.Helper()
	waitFor(a.tb, name+" to be ready", func() bool {
		node := a.node(name)
		return node.CapacityFPS != nil
	})
}

// startNode runs a node with one executor, and does not wait for it.
func startNode(tb testing.TB, joinURL, name string, flags ...string) *process {
	tb.Helper()
	args := []string{"node", "--join", joinURL, "--name", name, "--executors", "1", "--data", tb.TempDir()}
	return start(tb, nil, binary(tb), append(args, flags...)...)
}

// addNode joins a node to the default cluster.
func (a *appliance) addNode(name string) *process {
	a.tb.Helper()
	node := startNode(a.tb, a.cluster().JoinURL, name)
	a.waitForWorker(name)
	return node
}

func (a *appliance) resize(size api.Size) {
	a.tb.Helper()
	_, err := a.ChangeCluster(a.tb.Context(), api.DefaultCluster, api.ClusterChange{Size: &size})
	require.NoError(a.tb, err)
}

// logged reports whether the default cluster's log has an event of this kind with this text in it.
func (a *appliance) logged(kind api.EventKind, text string) bool {
	a.tb.Helper()
	activity, err := a.Activity(a.tb.Context(), api.DefaultCluster)
	require.NoError(a.tb, err)
	return slices.ContainsFunc(activity.Events, func(e api.Event) bool { return e.Kind == kind && strings.Contains(e.Message, text) })
}

// publish pushes a file by RTSP in real time, as a user would. Options come before the input.
func publish(tb testing.TB, file, url string, options ...string) *process {
	tb.Helper()
	args := append([]string{"-v", "error", "-nostdin", "-re"}, options...)
	return start(tb, nil, "ffmpeg", append(args, "-i", file, "-c", "copy", "-f", "rtsp", url)...)
}
