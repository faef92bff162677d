package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Scripts that make Chromium a lesser browser, or put it on a lesser network.
const (
	noH264OverWebRTC = `{
		const add = RTCPeerConnection.prototype.addTransceiver;
		RTCPeerConnection.prototype.addTransceiver = function (kind, init) {
			const transceiver = add.call(this, kind, init);
			transceiver.setCodecPreferences(RTCRtpReceiver.getCapabilities(kind).codecs.filter((c) => !/H26/.test(c.mimeType)));
			return transceiver;
		};
	}`
	noWebCodecs = `delete window.VideoDecoder;`
	// noH265 holds whether or not this machine has hardware that decodes it.
	noH265 = `{
		const configure = VideoDecoder.prototype.configure;
		VideoDecoder.prototype.configure = function (config) {
			configure.call(this, { ...config, codec: config.codec.replace("hev1", "none") });
		};
	}`
	withoutCandidates = `{
		const set = RTCPeerConnection.prototype.setRemoteDescription;
		RTCPeerConnection.prototype.setRemoteDescription = function ({ type, sdp }) {
			return set.call(this, { type, sdp: sdp.replace(/a=candidate:\S+ \d+ (%s) .*\r\n/gi, "") });
		};
	}`
)

var noUDP, noWebRTCPort = fmt.Sprintf(withoutCandidates, "udp"), fmt.Sprintf(withoutCandidates, "udp|tcp")

// openWith runs a script before the page's own.
func (b *browser) openWith(url, script string) *tab {
	b.tb.Helper()
	t := b.open("about:blank")
	call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	perform(t, chromedp.Navigate(url))
	return t
}

func (t *tab) waitForPath(path string) {
	t.tb.Helper()
	t.waitUntil(`document.querySelector("[data-state=playing][data-path=` + path + `]")`)
}

func TestEveryCameraPlaysByTheCheapestPathThatWorks(t *testing.T) {
	a := startAppliance(t)
	numbered := "-i " + numberedY4M(t, walker) + " -g 15 "
	chromium := startBrowser(t)
	type visit struct {
		script, path string
		boxes        bool
	}
	for name, c := range map[string]struct {
		encoding string
		visits   []visit
	}{
		"plain": {"-bf 0", []visit{
			{script: noUDP, path: "webrtc"},
			{script: noH264OverWebRTC, path: "http"},
			{script: noH264OverWebRTC + noWebCodecs, path: "converted-webrtc"},
		}},
		"B-frames": {"-bf 2 -b_strategy 0", []visit{{path: "http", boxes: true}}},
		"H.265": {"-c:v libx265 -preset ultrafast -x265-params log-level=none:open-gop=0", []visit{
			{script: noH265, path: "converted-webrtc", boxes: true},
			{script: noH265 + noWebRTCPort, path: "converted-http"},
		}},
	} {
		camera := a.addCamera(api.CameraConfig{Name: name})
		publish(t, encode(t, "clip.mp4", numbered+c.encoding), camera.RTSPPublishURL, "-stream_loop", "-1")
		a.waitForCamera(name, api.CameraLive)
		for _, v := range c.visits {
			viewer := chromium.openWith(camera.ViewerURL, v.script)
			viewer.waitForPath(v.path)
			require.Equal(t, strings.Count(v.path, "converted"), a.camera(name).Renditions, "%s by %s", name, v.path)
			if v.boxes {
				viewer.requireBoxesOnTheirFrames(walker)
			}
			perform(viewer, chromedp.Navigate("about:blank")) // Unlike closing the tab, it lets the page hang up.
			viewer.close()
			waitFor(t, "the encoder to stop", func() bool { return a.camera(name).Renditions == 0 })
		}
		require.NoError(t, a.RemoveCamera(t.Context(), name))
	}
}
