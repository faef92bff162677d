//go:build interop

package e2e

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// firefox is a headless Firefox with a fake camera, driven by WebDriver BiDi.
type firefox struct {
	t      *testing.T
	socket *websocket.Conn
	calls  int
}

type object = map[string]any

func startFirefox(t *testing.T) *firefox {
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(`
		user_pref("media.navigator.streams.fake", true);
		user_pref("media.navigator.permission.disabled", true);`), 0o600))
	p := start(t, []string{"HOME=" + profile}, "firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0")
	var address string
	waitFor(t, "Firefox to listen", func() bool {
		address = regexp.MustCompile(`ws://\S+`).FindString(p.stderr.String())
		return address != ""
	})
	socket, _, err := websocket.DefaultDialer.Dial(address+"/session", nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	f := &firefox{t: t, socket: socket}
	f.call("session.new", object{"capabilities": object{"alwaysMatch": object{"acceptInsecureCerts": true}}}, new(any))
	return f
}

func (f *firefox) call(method string, params object, result any) {
	f.t.Helper()
	f.calls++
	require.NoError(f.t, f.socket.WriteJSON(object{"id": f.calls, "method": method, "params": params}))
	require.NoError(f.t, f.socket.SetReadDeadline(time.Now().Add(patience)))
	var reply struct {
		Error, Message string
		Result         json.RawMessage
	}
	require.NoError(f.t, f.socket.ReadJSON(&reply))
	require.Empty(f.t, reply.Error, reply.Message)
	require.NoError(f.t, json.Unmarshal(reply.Result, result))
}

type firefoxWindow struct {
	*firefox
	context string
}

func (f *firefox) open(url string) firefoxWindow {
	var created struct{ Context string }
	f.call("browsingContext.create", object{"type": "window"}, &created)
	f.call("browsingContext.navigate", object{"context": created.Context, "url": url, "wait": "complete"}, new(any))
	return firefoxWindow{f, created.Context}
}

func (w firefoxWindow) evaluate(expression string) any {
	var reply struct{ Result struct{ Value any } }
	w.call("script.evaluate", object{
		"expression": expression, "target": object{"context": w.context}, "awaitPromise": true, "userActivation": true,
	}, &reply)
	return reply.Result.Value
}

func (w firefoxWindow) waitUntil(condition string) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); w.evaluate("Boolean("+condition+")") != true; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s; the page shows: %v", condition, w.evaluate("document.body.innerText"))
		}
	}
}

func (w firefoxWindow) screenshot() image.Image {
	var reply struct{ Data []byte }
	w.call("browsingContext.captureScreenshot", object{"context": w.context}, &reply)
	picture, err := png.Decode(bytes.NewReader(reply.Data))
	require.NoError(w.t, err)
	return picture
}

// path waits until video plays, and says how it comes.
func (w firefoxWindow) path() any {
	w.t.Helper()
	w.waitUntil(`document.querySelector("[data-state=playing]")`)
	return w.evaluate(`document.querySelector("[data-path]").dataset.path`)
}

// Firefox has a network of its own, so that it reaches nothing else, and a LAN, since it uses no loopback for WebRTC.
func TestInteropFirefox(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	plugIn(t, "lan0", venueAddress+"/24")
	ip(t, "route add default dev lan0")
	a, browser := startAppliance(t, "--host", ""), startFirefox(t)
	leave := func(w firefoxWindow) { browser.call("browsingContext.close", object{"context": w.context}, new(any)) }

	camera := a.addCamera(api.CameraConfig{Name: "laptop"})
	sender := browser.open(camera.CameraPageURL)
	sender.waitUntil(`document.querySelector("button.large")`)
	sender.evaluate(`document.querySelector("button.large").click()`)
	waitFor(t, "analysed frames, and a keyframe on request", func() bool {
		camera = a.camera(camera.Name)
		return camera.FramesAnalysed > 30 && camera.Signal.GOPFrames > 0
	})
	require.Less(t, camera.Signal.GOPSeconds, 5.0)
	viewer := browser.open(camera.ViewerURL)
	t.Logf("Firefox sends %s, which plays by %v", camera.Codec, viewer.path())
	colours := map[color.Color]bool{}
	waitFor(t, "the fake camera's colour to change", func() bool {
		screen := viewer.screenshot()
		colours[screen.At(screen.Bounds().Dx()/2, screen.Bounds().Dy()/2)] = true
		return len(colours) > 10
	})
	leave(viewer)
	leave(sender)
	require.NoError(t, a.RemoveCamera(t.Context(), camera.Name))

	numbered := "-i " + numberedY4M(t, walker) + " -g 15 "
	for _, c := range [][2]string{{"vp8.webm", "-c:v libvpx -b:v 1M"}, {"h264.mp4", "-bf 0"}, {"b-frames.mp4", "-bf 2 -b_strategy 0"}} {
		name := c[0]
		viewer := browser.open(a.addCamera(api.CameraConfig{Name: name, URL: encode(t, name, numbered+c[1])}).ViewerURL)
		t.Logf("%s plays by %v", name, viewer.path())
		requireBoxesOnTheirFrames(t, viewer.screenshot, walker)
		leave(viewer)
		require.NoError(t, a.RemoveCamera(t.Context(), name))
	}
}
