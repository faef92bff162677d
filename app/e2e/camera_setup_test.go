package e2e

import (
	"bytes"
	"image/jpeg"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec/onvif/onviftest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// answerProbes makes a simulated camera findable from the far end of a link, and counts the probes.
func answerProbes(t *testing.T, link, host string, camera *onviftest.Camera) *atomic.Int32 {
	require.NotEmpty(t, os.Getenv(namespaceVariable), "this would join the machine's own network")
	camera.Start(t, host)
	device, err := net.InterfaceByName(link)
	require.NoError(t, err)
	probes, err := net.ListenMulticastUDP("udp4", device, &net.UDPAddr{IP: net.IPv4(239, 255, 255, 250), Port: 3702})
	require.NoError(t, err)
	answers, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.ParseIP(host)})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = probes.Close(), answers.Close() })
	var count atomic.Int32
	go func() {
		for probe := make([]byte, 4096); ; {
			size, from, err := probes.ReadFromUDP(probe)
			if err != nil {
				return
			}
			// The first probe is lost, as it may be on Wi-Fi.
			if bytes.Contains(probe[:size], []byte("NetworkVideoTransmitter")) && count.Add(1) > 1 {
				_, _ = answers.WriteToUDP([]byte("not XML"), from)
				_, _ = answers.WriteToUDP(camera.Match(), from)
			}
		}
	}()
	return &count
}

func TestAnOrganiserFindsACameraAndSeesItBeforeAddingIt(t *testing.T) {
	t.Parallel()
	if !inOwnNetwork(t) {
		return
	}
	const host, name, password = "192.168.1.64", "入口 <img src=x>", "p@ss#1"
	a, browser := startVenue(t)
	ip(t, "address add "+host+"/24 dev lan0")
	stream := startIPCameraOn(t, host, hall.MP4(t), "admin", password)
	probes := answerProbes(t, "lan0", host, &onviftest.Camera{Name: name, Username: "admin", Password: password, Stream: stream.url})

	_, err := startAppliance(t, "--executors", "0").FindCameras(t.Context())
	require.ErrorContains(t, err, "--host", "an appliance that is kept to loopback")
	require.Zero(t, probes.Load())

	dashboard := a.openDashboard(browser)
	typeInto := func(field, text string) {
		perform(dashboard, chromedp.SendKeys(chromedp.CSS("dialog[open] [name="+field+"]"), text))
	}
	dashboard.use("Add camera")
	dashboard.waitUntil(`document.querySelector("[value=pull]")?.click() || document.querySelector("[name=username]")`)
	dashboard.use("Find cameras")
	typeInto("username", "admin")
	typeInto("password", password[:2])
	found := name + ", SIM-1 · " + host
	dashboard.use(found)
	dashboard.waitForText("refused the username or password")
	require.Equal(t, 1, evaluate[int](dashboard, `document.querySelectorAll(".found").length + document.images.length`))

	evaluate[any](dashboard, `document.querySelector("[name=password]").value = ""`)
	typeInto("password", password)
	dashboard.use(found)
	dashboard.use("main stream, 1920×1080 · H.264")
	dashboard.waitForText("It works")
	dashboard.waitUntil(`document.querySelector(".preview canvas")?.width === 640`)
	cameras, err := a.Cameras(t.Context())
	require.NoError(t, err)
	require.Empty(t, cameras)

	dashboard.confirm()
	dashboard.waitForCard("Camera 1", "640×360 · H.264", "bit/s · GOP of 15 (1 s) · no loss")
	stream.unplug()
	dashboard.waitForCard("Camera 1", "No video")
}

func TestASourceIsTestedWithoutBeingAdded(t *testing.T) {
	t.Parallel()
	a, file := startAppliance(t, "--executors", "0"), hall.MP4(t)
	locked := startIPCamera(t, file, "admin", "secret")
	for _, config := range []api.CameraConfig{{URL: file}, {URL: locked.url, Username: "admin", Password: "secret"}} {
		test, err := a.TestCamera(t.Context(), config)
		require.NoError(t, err)
		picture, err := jpeg.DecodeConfig(bytes.NewReader(test.Preview))
		require.NoError(t, err)
		require.Equal(t, []any{"h264", 640, 360, 640}, []any{test.Codec, test.Width, test.Height, picture.Width})
	}
	for want, config := range map[string]api.CameraConfig{
		"needs a username": {URL: locked.url}, "there is no file": {URL: file + ".missing"}, "give the url": {},
	} {
		_, err := a.TestCamera(t.Context(), config)
		require.ErrorContains(t, err, want)
	}
	if test, err := a.TestCamera(t.Context(), api.CameraConfig{URL: file, Privacy: new(true)}); err == nil {
		require.Empty(t, test.Preview)
	} else {
		require.ErrorContains(t, err, "YuNet")
	}

	add := []string{"camera", "add", "door", locked.url, "--data", a.data, "--username", "admin", "--password"}
	_, stderr, status := run(t, append(add, "wrong")...)
	require.Equal(t, 1, status)
	require.Regexp(t, "refused the username or password. Nothing was added.*--no-test", stderr)
	stdout, _, _ := run(t, append(add, "secret")...)
	require.Contains(t, stdout, "It works: h264, 640x360.\nAdded camera door")
	locked.unplug()
	_, stderr, status = run(t, "camera", "add", "later", locked.url, "--no-test", "--data", a.data)
	require.Zero(t, status, stderr)
}

func TestACameraSaysWhichSettingToChangeAndWhatLastWentWrong(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	camera := a.addCamera(api.CameraConfig{Name: "stage"})
	file := encode(t, "reordered.mp4", "-f lavfi -i testsrc2=rate=10:size=160x96 -t 1 -pix_fmt yuv420p -bf 2 -b_strategy 0")
	publisher := publish(t, file, camera.RTSPPublishURL, "-stream_loop", "-1")
	waitFor(t, "a whole GOP", func() bool { return a.camera("stage").Signal.GOPFrames == 10 })
	shown, _, _ := run(t, "camera", "show", "stage", "--data", a.data)
	require.Contains(t, shown, "GOP of 10 (1 s), 0% loss")
	require.Contains(t, shown, "set B-frames to 0")

	second := publish(t, file, camera.RTSPPublishURL)
	require.NotZero(t, second.wait())
	require.NotContains(t, second.stderr.String(), "401", "its key is right")

	_, err := a.RenewKey(t.Context(), "stage", api.PublishKey)
	require.NoError(t, err)
	publisher.wait()
	signal := a.waitForCamera("stage", api.CameraWaiting).Signal
	require.Contains(t, signal.LastError, "disconnected")
	require.Empty(t, signal.Advice)
}

// The feed is sent at eight times its rate, so that its GOP is soon known to be endless.
func TestAnIntraRefreshCameraIsAnalysedAgainAfterAPause(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.waitForWorker("appliance")
	camera := a.addCamera(api.CameraConfig{Name: "stage"})
	results := a.follow("stage")
	start(t, nil, "ffmpeg", append(strings.Fields("-v error -nostdin -readrate 8 -f lavfi -i testsrc2=rate=5:size=160x96 "+
		"-pix_fmt yuv420p -tune zerolatency -g 5 -intra-refresh 1 -c:v libx264 -f rtsp -rtsp_transport tcp"), camera.RTSPPublishURL)...)
	for _, paused := range []bool{false, true, false} {
		_, err := a.ChangeCamera(t.Context(), "stage", api.CameraChange{Paused: &paused})
		require.NoError(t, err)
		waitFor(t, "analysis to follow the pause", func() bool { return results.more(1)[0].Skipped == paused })
	}
	require.Contains(t, strings.Join(a.camera("stage").Signal.Advice, " "), "intra-refresh")
}
