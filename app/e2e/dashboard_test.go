package e2e

import (
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// hostileName would be markup in a page, and a query, a fragment or a bad escape in an address.
const hostileName = `<img src=x onerror="alert(1)"> 入口 50%25 ?a#b`

func TestAnOrganiserUsesTheDashboard(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addNode(hostileName)
	dashboard := a.openDashboard(startBrowser(t))
	dashboard.waitForText("No cameras yet")
	require.Equal(t, a.url+"/", evaluate[string](dashboard, "location.href"))
	require.Empty(t, evaluate[string](dashboard, "document.cookie"), "scripts cannot read the session")
	requireNameIsText := func(selector string) {
		t.Helper()
		dashboard.waitUntil(`[...document.querySelectorAll("` + selector + `")].some((e) => e.textContent === ` + strconv.Quote(hostileName) + `)`)
		require.Zero(t, evaluate[int](dashboard, "document.images.length"))
	}

	dashboard.press("Add camera")
	dashboard.submit("name", hostileName)
	dashboard.waitForText(a.waitForCamera(hostileName, api.CameraWaiting).CameraPageURL)
	requireNameIsText("dialog h2")
	dashboard.press("Close")
	requireNameIsText("article h2")

	dashboard.press("Add camera")
	dashboard.submit("name", hostileName)
	dashboard.waitUntil(`document.querySelector("dialog [role=alert]")?.textContent.includes("already")`)
	dashboard.press("Cancel")

	dashboard.press("Remove camera")
	dashboard.confirm()
	dashboard.waitForText("No cameras yet")

	dashboard.visit("Cluster")
	requireNameIsText("article h3")
	dashboard.waitForText("on 2 nodes")
	dashboard.use("Use fewer nodes")
	dashboard.waitForText("Free")
	require.Equal(t, api.Size(1), a.cluster().Size)
	dashboard.use("Auto")
	waitFor(t, "the size to be auto", func() bool { return a.cluster().Size == api.AutoSize })
	dashboard.waitUntil(`document.querySelector("[aria-pressed=true]").textContent === "Auto"`)
	dashboard.use("All")
	waitFor(t, "the size to be all", func() bool { return a.cluster().Size == api.AllNodes })
	dashboard.waitForText("on 2 nodes")

	// The session outlives the appliance, and the page recovers untouched.
	a.kill()
	dashboard.waitForText("out of date")
	a.restart()
	dashboard.waitUntil(`document.querySelector("article") && !document.body.innerText.includes("out of date")`)
	require.Empty(t, evaluate[[]string](dashboard, "faults"))

	dashboard.press("Sign out")
	dashboard.waitForPageWith("Or enter the operator token")
	perform(dashboard, chromedp.Navigate(a.url+"/nowhere"))
	dashboard.waitForPageWith("No such page")
	dashboard.visit("Organisers")
	dashboard.waitForPageWith("Or enter the operator token")
}

// firstPaints notes, for each canvas, whether the first picture that is drawn on it has any light in it.
const firstPaints = `
	window.lit = new Map();
	const draw = CanvasRenderingContext2D.prototype.drawImage;
	CanvasRenderingContext2D.prototype.drawImage = function (...args) {
		draw.apply(this, args);
		const { width, height } = this.canvas;
		if (!lit.has(this)) lit.set(this, this.getImageData(0, 0, width, height).data.some((value, i) => i % 4 < 3 && value > 0));
	};`

func TestACameraStartsWithItsPictureInViewOrNot(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	for _, name := range []string{"in view", "below"} {
		a.addCamera(api.CameraConfig{Name: name, URL: hall.MP4(t)})
	}
	dashboard := a.openDashboard(startBrowser(t))
	_, err := chromedp.Call(dashboard.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: firstPaints})
	require.NoError(t, err)
	perform(dashboard, chromedp.Navigate(a.url))
	dashboard.waitUntil("lit.size === 2")
	require.True(t, evaluate[bool](dashboard, `document.querySelectorAll("video")[1].getBoundingClientRect().top > innerHeight`))
	require.Equal(t, []bool{true, true}, evaluate[[]bool](dashboard, "[...lit.values()]"))
}

func TestAnOrganiserRunsTheCluster(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	results := a.follow("hall")
	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Cluster")
	dashboard.waitForCard("appliance", "Busy", "Appliance", "Decoder, FaceDetector", "of a possible", "CPU", "Round trip")

	revoked := a.cluster().JoinURL
	dashboard.use("Renew join link")
	dashboard.confirm()
	require.NotEqual(t, revoked, a.cluster().JoinURL)
	dashboard.waitForJoinCode(a.cluster().JoinURL)

	dashboard.use("New nodes need approval")
	waitFor(t, "approval to be required", func() bool { return a.cluster().RequireApproval })
	guest := startNode(t, a.cluster().JoinURL, "guest")
	dashboard.waitForCard("guest", "Needs approval", "Native")
	dashboard.waitForText("your approval: 1 node")
	results.more(2 * hall.FPS)
	require.NotContains(t, nodesOf(results.all()), "guest")

	dashboard.use("Approve guest")
	dashboard.waitForCard("guest", "Busy")
	dashboard.useOn("appliance", "Pause")
	dashboard.waitForCard("appliance", "Paused")
	results.waitForNode("guest")
	for _, shown := range []string{a.node("guest").Decoder, a.node("appliance").Reason} {
		require.NotEmpty(t, shown)
		dashboard.waitForText(shown)
	}
	dashboard.waitUntil(`document.querySelector(".gauge progress").value > 0`)
	lanesWithGOPs := `[...document.querySelectorAll(".lanes div:has(rect) dt")].map((name) => name.textContent)`
	dashboard.waitUntil(`["appliance", "guest"].every((name) => ` + lanesWithGOPs + `.includes(name))`)
	dashboard.waitUntil(`document.querySelector(".chart canvas") && document.querySelector(".by-size progress")?.value > 0`)

	// Pause became Resume in place, and kept the focus.
	perform(dashboard, chromedp.KeyEvent(kb.Enter))
	dashboard.waitForCard("appliance", "Busy")

	dashboard.useOn("guest", "Trusted")
	dashboard.waitForText("clear video")
	require.False(t, a.node("guest").Trusted, "trust is asked about first")
	dashboard.confirm()
	require.True(t, a.node("guest").Trusted)
	dashboard.useOn("guest", "Trusted")
	waitFor(t, "trust to end", func() bool { return !a.node("guest").Trusted })

	guest.kill()
	dashboard.waitForCard("guest", "Lost")
	dashboard.waitForText("guest joined")
	dashboard.waitForText("guest was lost")
	dashboard.useOn("guest", "Remove node")
	dashboard.confirm()
	require.Len(t, a.cluster().Nodes, 1)

	dashboard.use("New cluster")
	dashboard.submit("name", "Side room")
	dashboard.waitForText("This cluster has no nodes")
	dashboard.use("Delete cluster")
	dashboard.confirm()
	dashboard.waitForCard("appliance", "Busy")
}

// BenchmarkDashboardLoad opens the dashboard on the demo camera, with nothing cached.
func BenchmarkDashboardLoad(b *testing.B) {
	a := startAppliance(b, "--demo")
	dashboard := a.openDashboard(startBrowser(b))
	dashboard.waitForState("playing")
	_, err := chromedp.Call(dashboard.ctx, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
	require.NoError(b, err)
	_, err = chromedp.Call(dashboard.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `new MutationObserver(() => document.querySelector("article") && (window.firstCard ??= performance.now()))
			.observe(document, { subtree: true, childList: true })`,
	})
	require.NoError(b, err)

	var bytes, card, picture float64
	for b.Loop() {
		perform(dashboard, chromedp.Navigate("about:blank"))
		perform(dashboard, chromedp.Navigate(a.url))
		picture += float64(dashboard.timeToPicture().Milliseconds())
		card += evaluate[float64](dashboard, "firstCard")
		bytes += evaluate[float64](dashboard, `performance.getEntries().reduce((sum, { transferSize = 0 }) => sum + transferSize, 0)`)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bytes/1000/float64(b.N), "kB")
	b.ReportMetric(card/float64(b.N), "ms-to-cards")
	b.ReportMetric(picture/float64(b.N), "ms-to-picture")
}
