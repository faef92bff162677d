package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/internal/relaytest"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestAPhoneJoinsThroughTheCertificateWarningAndCarriesACamera(t *testing.T) {
	t.Parallel()
	const name = "Zoë's <b>phone"
	stage := scene.Clip{Faces: 2, Width: 1280, Height: 720, FPS: 5, Seconds: 2, BFrames: 2}
	a := startAppliance(t, "--executors", "0")
	phone := startPhone(t, chromedp.Flag("ignore-certificate-errors", false)).open("about:blank")
	require.Equal(t, "net::ERR_CERT_AUTHORITY_INVALID", call(phone, page.Navigate, page.NavigateParams{URL: a.cluster().JoinURL}).ErrorText)
	phone.waitUntil(`document.querySelector("#proceed-link")`)
	evaluate[bool](phone, `setTimeout(() => document.querySelector("#proceed-link").click()) > 0`)
	waitFor(t, "the join page", func() bool {
		title, _ := chromedp.Run(phone.ctx, chromedp.Title())
		return strings.HasPrefix(title, "Join")
	})
	phone.waitForText("It will see the video")
	phone.join(name, 2)
	a.waitForWorker(name)
	phone.waitForState("idle")
	require.Greater(t, phone.kitBytes(), 1_000_000)
	require.Less(t, phone.kitBytes(), 10_000_000)

	a.addCamera(api.CameraConfig{Name: "stage", URL: stage.MP4(t)})
	results := a.follow("stage")
	results.more(3 * stage.FPS)
	results.requireWhole(stage)
	phone.waitForState("working")
	phone.waitForText("100%")
	joined := a.node(name)
	require.Equal(t, "browser", joined.Kind)
	require.Equal(t, 2, joined.Executors)
	require.Contains(t, joined.Decoder, "WebCodecs")
	require.Contains(t, joined.Codecs, "h264")

	// A phone reloads a page whose memory it has taken back. The link that it joined by may be outdated by then.
	_, err := a.RenewJoinLink(t.Context(), api.DefaultCluster)
	require.NoError(t, err)
	perform(phone, chromedp.Reload())
	phone.waitForState("working")
	require.Equal(t, joined.ID, a.node(name).ID)
	require.Zero(t, phone.kitBytes(), "the kit is fetched once")

	phone.press("Stop")
	phone.waitForText("You have left")
	phone.close()
	waitFor(t, "its card to go", func() bool { return len(a.cluster().Nodes) == 0 })
}

func TestNoFrameIsLostWithAPhone(t *testing.T) {
	t.Parallel()
	c := twoNodes{appliance: startAppliance(t, "--executors", "0")}
	c.addNode("survivor")
	phone := c.addPhone("victim", 1)
	id := c.node("victim").ID
	c.waitForWorker("survivor")
	c.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	c.results = c.follow("hall")
	c.results.waitForNode("survivor")

	c.suffer(func(testing.TB, *process, *relaytest.Relay) func() {
		phone.hide()
		c.waitForNodeState("victim", api.NodePaused)
		phone.waitForText("out of view")
		return phone.show
	})
	c.suffer(func(testing.TB, *process, *relaytest.Relay) func() {
		phone.freeze()
		return phone.thaw
	})
	c.suffer(func(testing.TB, *process, *relaytest.Relay) func() {
		phone.close()
		return nil
	})
	c.waitForNodeState("victim", api.NodeLost)
	require.Equal(t, id, c.node("victim").ID)
	require.Len(t, c.cluster().Nodes, 2)
}
