package e2e

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// walker's face moves about six pixels from one frame to the next.
var walker = scene.Clip{Faces: 1, Width: 640, Height: 360, FPS: 15, Seconds: 2}

func TestABrowserPublishesAndAnotherSeesBoxesOnTheFace(t *testing.T) {
	a := startAppliance(t)
	camera := a.addCamera(api.CameraConfig{Name: "phone"})
	chromium := startBrowser(t, chromedp.Flag("use-file-for-fake-video-capture", numberedY4M(t, walker)))

	viewer := chromium.open(camera.ViewerURL)
	viewer.waitForState("waiting")
	phone := chromium.open(camera.CameraPageURL)
	phone.press("Start camera")
	phone.waitForText("640×360")
	viewer.waitForState("playing")
	require.Equal(t, "h264", a.camera(camera.Name).Codec)
	viewer.requireBoxesOnTheirFrames(walker)

	viewer.press("Full screen")
	viewer.waitUntil(`document.fullscreenElement?.querySelector("canvas").width === screen.width * devicePixelRatio`)
	viewer.requireBoxesOnTheirFrames(walker)

	// Nobody touches either page.
	a.kill()
	phone.waitForText("Reconnecting")
	viewer.waitForState("stale")
	a.restart()
	phone.waitForText("Live")
	viewer.waitForState("playing")
	viewer.requireBoxesOnTheirFrames(walker)

	_, err := a.RenewKey(t.Context(), camera.Name, api.ViewerKey)
	require.NoError(t, err)
	viewer.waitForState("refused")
	_, err = a.RenewKey(t.Context(), camera.Name, api.PublishKey)
	require.NoError(t, err)
	phone.waitForText("revoked")
}

func TestAViewerFollowsACameraThatChanges(t *testing.T) {
	a := startAppliance(t, "--executors", "0")
	camera := a.addCamera(api.CameraConfig{Name: "stage"})
	viewer := startBrowser(t).open(camera.ViewerURL)
	during := func(file string, check func()) {
		publisher := publish(t, file, camera.RTSPPublishURL, "-stream_loop", "-1")
		check()
		require.NoError(t, publisher.command.Process.Signal(syscall.SIGTERM))
		publisher.wait()
		a.waitForCamera(camera.Name, api.CameraWaiting)
	}
	playsAt := func(width int) func() {
		return func() {
			viewer.waitUntil(fmt.Sprint(`document.querySelector("[data-state=playing] video")?.videoWidth === `, width))
		}
	}
	const pattern = "-f lavfi -i testsrc2=rate=15 -t 1 -pix_fmt yuv420p "

	during(encode(t, "baseline.mp4", pattern+"-s 320x180 -profile:v baseline"), playsAt(320))
	during(encode(t, "vp8.webm", pattern+"-s 480x270 -c:v libvpx"), playsAt(480))
	during(encode(t, "high.mp4", pattern+"-s 640x360 -profile:v high -bf 0"), playsAt(640))
	during(encode(t, "reordered.mp4", pattern+"-s 320x180 -bf 2 -b_strategy 0"), func() { viewer.waitForPath("http") })
}

func TestTheCameraPageSwitchesLens(t *testing.T) {
	a := startAppliance(t, "--executors", "0")
	camera := a.addCamera(api.CameraConfig{Name: "phone"})
	phone := startBrowser(t, chromedp.Flag("use-fake-device-for-media-stream", "device-count=3,fps=5")).open(camera.CameraPageURL)
	phone.press("Start camera")
	phone.waitForText("Live")

	const lens = `document.querySelector("video").srcObject.getVideoTracks()[0].getSettings().deviceId`
	first := evaluate[string](phone, lens)
	other := evaluate[string](phone, `{
		const select = document.querySelector("select");
		select.value = [...select.options].at(-1).value; // The second is a depth camera, which cannot be sent.
		select.dispatchEvent(new Event("change"));
		select.value;
	}`)
	require.NotEqual(t, first, other)
	phone.waitUntil(fmt.Sprintf("%s === %q", lens, other))
	phone.waitForText("Live")
	before := a.camera(camera.Name).FramesReceived
	waitFor(t, "video from the other lens", func() bool { return a.camera(camera.Name).FramesReceived > before+2 })

	phone.press("Stop camera")
	a.waitForCamera(camera.Name, api.CameraWaiting)

	denied := startBrowser(t, chromedp.Flag("use-fake-ui-for-media-stream", "deny")).open(camera.CameraPageURL)
	denied.press("Start camera")
	denied.waitForText("may not use the camera")
}

// BenchmarkViewerJoins opens the viewer link of a running camera at any point in its GOP, and watches for three seconds.
func BenchmarkViewerJoins(b *testing.B) {
	for _, gop := range []int{1, 10} {
		b.Run(fmt.Sprintf("720p15 with a GOP of %d s", gop), func(b *testing.B) {
			clip := scene.Clip{Faces: 2, Width: 1280, Height: 720, FPS: 15, Seconds: 10, GOP: 15 * gop}
			a := startAppliance(b)
			camera := a.addCamera(api.CameraConfig{Name: "stage", URL: clip.MP4(b)})
			chromium := startBrowser(b)
			warmUp := chromium.open(camera.ViewerURL)
			warmUp.waitForState("playing")
			warmUp.close()

			var total, slowest, stall time.Duration
			for b.Loop() {
				viewer := chromium.open(camera.ViewerURL)
				took := viewer.timeToPicture()
				viewer.waitUntil("performance.now() > firstPicture + 3000")
				total, slowest, stall = total+took, max(slowest, took), max(stall, viewer.longestStall())
				viewer.close()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(total.Milliseconds())/float64(b.N), "ms-to-picture")
			b.ReportMetric(float64(slowest.Milliseconds()), "ms-to-picture-at-worst")
			b.ReportMetric(float64(stall.Milliseconds()), "ms-longest-stall")
		})
	}
}

// BenchmarkViewerThroughAFault watches a camera while the node that has its GOP fails.
func BenchmarkViewerThroughAFault(b *testing.B) {
	for _, name := range []string{"killed", "frozen"} {
		b.Run(name, func(b *testing.B) {
			var stall time.Duration
			for b.Loop() {
				c := startTwoNodes(b)
				viewer := watchInBrowser(b, c.camera("hall").ViewerURL)
				c.suffer(faults[name])
				stall = max(stall, viewer.longestStall())
				viewer.close()
				c.terminate()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(stall.Milliseconds()), "ms-longest-stall")
		})
	}
}
