package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// hall is the clip that most tests play: a GOP a second, as cameras are usually set.
var hall = scene.Clip{Faces: 2, FPS: 15, Seconds: 2}

func TestTheDemoShowsFaces(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--demo")
	results := a.follow("demo")
	results.waitForNode("appliance")
	for _, line := range results.more(30) {
		require.NotEmpty(t, line.Faces, "frame %d", line.Frame)
		require.Equal(t, "appliance", line.Node)
	}
	waitFor(t, "rates on every edge", func() bool {
		camera := a.camera("demo")
		edges := camera.Topology.Edges
		return camera.InputFPS > 0 && camera.FPS > 0 && len(edges) == 3 && edges[0].Rate*edges[1].Rate*edges[2].Rate > 0
	})

	link, stderr, status := run(t, "link", "--data", a.data)
	require.Zero(t, status, stderr)
	require.Contains(t, link, a.url+"/signin#")
	require.NotContains(t, link, a.signIn)

	a.terminate()
	a.restart("--demo=false")
	cameras, err := a.Cameras(t.Context())
	require.NoError(t, err)
	require.Empty(t, cameras, "the demo camera goes with its flag")
}

func TestEveryPushedFrameGetsOneResult(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	camera := a.addCamera(api.CameraConfig{Name: "Bühne 1 & 2"})
	results := a.follow(camera.Name)
	file := hall.MP4(t)

	require.NotZero(t, publish(t, file, camera.RTSPPublishURL+"x").wait(), "a wrong key")
	require.Zero(t, publish(t, file, camera.RTSPPublishURL).wait())
	waitFor(t, "the last result", func() bool { return len(results.all()) == hall.Frames() })
	results.requireWhole(hall)

	a.waitForCamera(camera.Name, api.CameraWaiting)
	second := publish(t, file, camera.RTSPPublishURL, "-stream_loop", "-1")
	require.Equal(t, hall.Frames(), results.more(1)[0].Frame, "numbers go on across connections")
	require.NotZero(t, publish(t, file, camera.RTSPPublishURL).wait(), "a second publisher")

	renewed, err := a.RenewKey(t.Context(), camera.Name, api.PublishKey)
	require.NoError(t, err)
	require.NotEqual(t, camera.RTSPPublishURL, renewed.RTSPPublishURL)
	require.NotZero(t, second.wait(), "the publisher with the old key is cut off")
}

func TestABadCameraSaysWhyAndDisturbsNoOther(t *testing.T) {
	t.Parallel()
	const password = "p@ss:w#rd%"
	a := startAppliance(t)
	file := hall.MP4(t)
	good := startIPCamera(t, file, "admin", password)
	a.addCamera(api.CameraConfig{Name: "good", URL: good.url, Username: "admin", Password: password})
	results := a.follow("good")
	results.more(1)

	dead := startIPCamera(t, file, "", "")
	dead.unplug()
	notVideo := filepath.Join(t.TempDir(), "notes.mp4")
	require.NoError(t, os.WriteFile(notVideo, []byte("doors open at seven"), 0o600))
	for want, config := range map[string]api.CameraConfig{
		"password": {Name: "locked", URL: good.url, Username: "admin", Password: "wrong-" + password},
		"refused":  {Name: "dead", URL: dead.url},
		"video":    {Name: "not video", URL: notVideo},
	} {
		a.addCamera(config)
		require.Contains(t, a.waitForCamera(config.Name, api.CameraFailed).Error, want)
	}
	_, err := a.AddCamera(t.Context(), api.DefaultCluster, api.CameraConfig{Name: "gone", URL: file + ".missing"})
	require.ErrorContains(t, err, "there is no file")

	results.more(30)
	results.requireWhole(hall)
	require.Equal(t, 1, strings.Count(a.stderr.String(), "camera=locked"), "a failure that repeats is logged once")
	listed, _, _ := run(t, "camera", "list", "--json", "--data", a.data)
	require.Contains(t, listed, "locked")
	require.NotContains(t, listed+a.stderr.String(), password)
}

func TestAPausedCameraSkipsFramesUntilItResumes(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	for _, paused := range []bool{false, true, false} {
		_, err := a.ChangeCamera(t.Context(), "hall", api.CameraChange{Paused: &paused})
		require.NoError(t, err)
		waitFor(t, "paused to be "+strconv.FormatBool(paused), func() bool { return results.more(1)[0].Skipped == paused })
	}
	for i, line := range results.all() {
		require.Equal(t, results.all()[0].Frame+i, line.Frame)
	}
	require.NoError(t, a.RemoveCamera(t.Context(), "hall"))
	waitFor(t, "its tasks to go", func() bool { return len(a.node("appliance").Tasks) == 0 })
}

func TestCamerasFollowTheConfigurationFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "cameras.yaml")
	write := func(text string) { require.NoError(t, os.WriteFile(file, []byte(text), 0o600)) }
	write("cameras:\n  - name: stage\n  - name: door\n")
	a := startAppliance(t, "--config", file)
	stage := a.camera("stage")
	a.addCamera(api.CameraConfig{Name: "phone"})

	write("cameras:\n  - name: stage\n    lookahead: 0\n")
	a.restart()
	require.Equal(t, stage.RTSPPublishURL, a.camera("stage").RTSPPublishURL, "links that were handed out still work")
	require.Zero(t, a.camera("stage").Lookahead)
	require.Equal(t, api.CameraWaiting, a.camera("phone").State)
	_, err := a.Camera(t.Context(), "door")
	require.ErrorContains(t, err, "no camera")
}

func TestAPortInUseIsNamed(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)

	for _, flag := range []string{"--http-port", "--https-port", "--rtsp-port", "--webrtc-port"} {
		_, stderr, status := run(t, "serve", "--data", t.TempDir(), "--host", "127.0.0.1",
			"--http-port", "0", "--https-port", "0", "--rtsp-port", "0", "--webrtc-port", "0", flag, port)
		require.Equal(t, 1, status)
		require.Equal(t, "mobilestorm: port "+port+" is in use; stop the program that has it, or choose another with "+flag+"\n", stderr)
	}
}
