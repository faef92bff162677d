package e2e

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/web/api"
)

var lobby = scene.Clip{Faces: 2, Width: 480, Height: 270, FPS: 10, Seconds: 2}

// detail is how far, on average, a pixel is from the mean of its neighbours, doubled. A blur leaves next to none.
func detail(frame []byte, box scene.Box) float64 {
	var sum, count float64
	for y := int(box[1]); y < int(box[1]+box[3]); y++ {
		for at := y*lobby.Width + int(box[0]); at < y*lobby.Width+int(box[0]+box[2])-2; at++ {
			sum, count = sum+math.Abs(2*float64(frame[at+1])-float64(frame[at])-float64(frame[at+2])), count+1
		}
	}
	return sum / count
}

// sighted says how a frame of the lobby looks.
type sighted int

const (
	faceShows sighted = iota
	facesBlurred
	whollyBlurred
)

// sightOf looks for detail where the faces are. The frame's number is not known, so it takes the
// middle of their path, which a face always covers.
func sightOf(frame []byte) sighted {
	const faint = 1.5
	for face := range lobby.Faces {
		left, top, right, bottom := 0.0, 0.0, math.Inf(1), math.Inf(1)
		for number := range lobby.Frames() {
			box := lobby.Boxes(number)[face]
			left, top, right, bottom = max(left, box[0]), max(top, box[1]), min(right, box[0]+box[2]), min(bottom, box[1]+box[3])
		}
		if detail(frame, scene.Box{left, top, right - left, bottom - top}) > faint {
			return faceShows
		}
	}
	for x := 0; x < lobby.Width; x += 30 {
		for y := 0; y < lobby.Height; y += 30 {
			if detail(frame, scene.Box{float64(x), float64(y), 30, 30}) > faint {
				return facesBlurred
			}
		}
	}
	return whollyBlurred
}

// awaitSight waits until the latest picture of each output looks so, and returns how all have looked.
func awaitSight(t *testing.T, taps map[string]tap, want sighted) (all []sighted) {
	t.Helper()
	for name, output := range taps {
		var sights []sighted
		waitFor(t, name+" to show what it should", func() bool {
			sights = nil
			for _, frame := range output.frames(lobby.Width * lobby.Height) {
				sights = append(sights, sightOf(frame))
			}
			if len(sights) > 0 && sights[len(sights)-1] == want {
				return true
			}
			time.Sleep(300 * time.Millisecond)
			return false
		})
		all = append(all, sights...)
	}
	return all
}

func (a *appliance) change(name string, change api.CameraChange) api.Camera {
	a.tb.Helper()
	camera, err := a.ChangeCamera(a.tb.Context(), name, change)
	require.NoError(a.tb, err)
	return camera
}

func (a *appliance) skipUnlessItCanBlur() {
	a.tb.Helper()
	status, err := a.Status(a.tb.Context())
	require.NoError(a.tb, err)
	if status.Detector == facedetect.BlazeFace {
		a.tb.Skip("privacy mode needs YuNet")
	}
}

func TestNoOutputShowsAFaceInPrivacyModeThoughEveryNodeDies(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	a.skipUnlessItCanBlur()
	friend, stranger := a.addNode("friend"), a.addNode("stranger")
	camera := a.addCamera(api.CameraConfig{Name: "lobby"})
	require.Contains(t, camera.Trusted.Summary, "No trusted node")
	_, err := a.ChangeNode(t.Context(), api.DefaultCluster, a.node("friend").ID, api.NodeChange{Trusted: new(true)})
	require.NoError(t, err)
	publisher := publish(t, lobby.MP4(t), camera.RTSPPublishURL, "-stream_loop", "-1")
	results := a.follow(camera.Name)
	results.waitForNode("stranger")

	before := a.tapEveryOutput(camera)
	require.NotContains(t, awaitSight(t, before, faceShows), facesBlurred, "the check knows a clear face in every frame")
	require.Equal(t, 2, a.camera(camera.Name).Renditions)

	camera = a.change(camera.Name, api.CameraChange{Privacy: new(true)})
	require.Equal(t, 1, camera.Trusted.Nodes)
	after := a.tapEveryOutput(camera)
	for name, output := range before {
		waitFor(t, name+" to be cut off", func() bool {
			select {
			case <-output.ended:
				return true
			default:
				return output.ended == nil
			}
		})
	}
	awaitSight(t, after, facesBlurred)
	require.Equal(t, 1, a.camera(camera.Name).Renditions)

	friend.kill()
	awaitSight(t, after, whollyBlurred)
	since := slices.DeleteFunc(results.all(), func(line result) bool { return uint64(line.Frame) < camera.FramesReceived })
	require.Equal(t, []string{"friend"}, nodesOf(since))

	stranger.kill()
	received := a.camera(camera.Name).FramesReceived
	waitFor(t, "a second with no node at all", func() bool { return a.camera(camera.Name).FramesReceived > received+uint64(lobby.FPS) })
	require.NotContains(t, awaitSight(t, after, whollyBlurred), faceShows)
	require.True(t, publisher.running())
}

func TestAnOrganiserDrawsAnAreaAndTurnsPrivacyOn(t *testing.T) {
	a := startAppliance(t)
	a.skipUnlessItCanBlur()
	a.addCamera(api.CameraConfig{Name: "lobby", URL: lobby.MP4(t)})
	dashboard := startBrowser(t, chromedp.WindowSize(800, 900)).open(a.signIn)
	dashboard.waitForPageWith("Mbit/s out")

	dashboard.press("Privacy mode")
	dashboard.waitUntil(`document.querySelector("dialog img")?.naturalWidth && /1 trusted node/.test(document.body.innerText)`)
	picture := evaluate[struct{ X, Y, Width, Height float64 }](dashboard, `document.querySelector("dialog img").getBoundingClientRect().toJSON()`)
	mouse := func(kind input.DispatchMouseEventType, x, y float64) {
		perform(dashboard, chromedp.MouseEvent(kind, picture.X+x*picture.Width, picture.Y+y*picture.Height, chromedp.ButtonLeft))
	}
	mouse(input.DispatchMouseEventTypeMousePressed, 0.5, 0.75)
	mouse(input.DispatchMouseEventTypeMouseReleased, 0.25, 0.25)
	dashboard.confirm()
	dashboard.waitForText("Faces blurred")
	camera := a.camera("lobby")
	require.Len(t, camera.Areas, 1)
	require.InDeltaSlice(t, []float32{0.25, 0.25, 0.25, 0.5}, camera.Areas[0], 0.01)
	waitFor(t, "the dashboard to come back, blurred", func() bool { return a.camera("lobby").Renditions == 1 })
	dashboard.waitForState("playing")

	dashboard.press("Settings")
	perform(dashboard, chromedp.Click(chromedp.CSS("dialog [name=sound]")))
	dashboard.confirm()
	dashboard.waitForText("no sound is arriving")
	require.True(t, a.camera("lobby").Privacy)
	dashboard.press("Notice")
	dashboard.waitForText("Faces are blurred before anyone sees the video")
}

func TestPrivacyOutlivesARestartWithAConfigurationFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "cameras.yaml")
	write := func(text string) { require.NoError(t, os.WriteFile(file, []byte(text), 0o600)) }
	write("cameras:\n  - name: door\n    privacy: off\n")
	a := startAppliance(t, "--executors", "0", "--config", file)
	a.skipUnlessItCanBlur()
	printed, stderr, status := run(t, "camera", "set", "door", "--privacy", "on", "--areas", "0,0,25%,1", "--data", a.data)
	require.Zero(t, status, stderr)
	require.Contains(t, printed, "No trusted node")
	hall, err := a.CreateCluster(t.Context(), api.NewCluster{Name: "hall"})
	require.NoError(t, err)

	for _, more := range []string{"", "    cluster: " + hall.ID + "\n"} {
		write("cameras:\n  - name: door\n    privacy: off\n" + more)
		a.restart()
		camera := a.camera("door")
		require.True(t, camera.Privacy)
		require.Equal(t, []api.Area{{0, 0, 0.25, 1}}, camera.Areas)
		require.Contains(t, a.stderr.String(), "privacy mode stays on")
	}
}
