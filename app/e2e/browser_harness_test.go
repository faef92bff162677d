package e2e

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// browser is a headless Chromium that can reach only this machine.
type browser struct {
	tb  testing.TB
	ctx context.Context
}

func startBrowser(tb testing.TB, options ...chromedp.ExecAllocatorOption) *browser {
	tb.Helper()
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.IgnoreCertErrors,
		chromedp.WindowSize(800, 600),
		chromedp.Flag("screen-info", "{1024x768}"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("disable-features", "Translate,WebRtcHideLocalIpsWithMdns"),
		chromedp.Flag("allow-loopback-in-peer-connection", true),
		chromedp.Flag("use-fake-device-for-media-stream", true),
		chromedp.Flag("use-fake-ui-for-media-stream", true),
	}, options)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	tb.Cleanup(cancel)
	require.NoError(tb, chromedp.Do(ctx), "Chromium, which make test installs")
	return &browser{tb, ctx}
}

// tab is a page in a window of its own, since a hidden page draws nothing.
type tab struct {
	tb    testing.TB
	ctx   context.Context
	close context.CancelFunc
}

// frameLog notes when the page gets each frame, and when it first says that it is playing.
const frameLog = `
	window.frameTimes = [];
	new MutationObserver((_, observer) => {
		if (!document.querySelector("[data-state=playing]")) return;
		observer.disconnect();
		window.firstPicture = performance.now();
		const video = document.querySelector("video");
		const note = () => {
			frameTimes.push(performance.now());
			video.requestVideoFrameCallback(note);
		};
		note();
	}).observe(document, { subtree: true, attributes: true });`

func (b *browser) open(url string) *tab {
	b.tb.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	b.tb.Cleanup(cancel)
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: frameLog})
	require.NoError(b.tb, err)
	t := &tab{b.tb, ctx, cancel}
	perform(t, chromedp.Navigate(url))
	b.tb.Cleanup(func() {
		if b.tb.Failed() && ctx.Err() == nil {
			b.tb.Logf("%s shows: %s", url, evaluate[string](t, "document.body.innerText"))
		}
	})
	return t
}

func perform[T any](t *tab, action chromedp.Action[T]) T {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(t.tb, err)
	return value
}

func evaluate[T any](t *tab, expression string) T {
	t.tb.Helper()
	return perform(t, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func (t *tab) waitUntil(condition string) {
	t.tb.Helper()
	waitFor(t.tb, condition, func() bool { return evaluate[bool](t, "Boolean("+condition+")") })
}

func (t *tab) waitForText(text string) {
	t.tb.Helper()
	t.waitUntil("document.body.innerText.includes(" + strconv.Quote(text) + ")")
}

// waitForState waits for one of the player's states.
func (t *tab) waitForState(state string) {
	t.tb.Helper()
	t.waitUntil(`document.querySelector("[data-state=` + state + `]")`)
}

// press clicks the button that a person would know by this name.
func (t *tab) press(name string) {
	t.tb.Helper()
	quoted := strconv.Quote(name)
	perform(t, chromedp.Click(chromedp.Search("//button[normalize-space()="+quoted+" or @aria-label="+quoted+"]")))
}

func (t *tab) screenshot() image.Image {
	t.tb.Helper()
	picture, err := png.Decode(bytes.NewReader(perform(t, chromedp.CaptureScreenshot())))
	require.NoError(t.tb, err)
	return picture
}

// watchInBrowser opens a viewer link in a new Chromium, and returns once the picture has run for a
// second. Then disturb the appliance, and ask the tab for its longestStall.
func watchInBrowser(tb testing.TB, viewerURL string) *tab {
	tb.Helper()
	viewer := startBrowser(tb).open(viewerURL)
	viewer.waitUntil("frameTimes.at(-1) - frameTimes[0] > 1000")
	viewer.longestStall()
	return viewer
}

// longestStall is the longest time for which one picture has stood since the last call, the present one included.
func (t *tab) longestStall() time.Duration {
	t.tb.Helper()
	return milliseconds(evaluate[float64](t, `{
		const times = [...frameTimes, performance.now()];
		frameTimes.splice(0, frameTimes.length - 1);
		Math.max(...times.slice(1).map((time, i) => time - times[i]));
	}`))
}

// timeToPicture is how long the first picture took, from the start of loading the page.
func (t *tab) timeToPicture() time.Duration {
	t.tb.Helper()
	t.waitUntil("window.firstPicture")
	return milliseconds(evaluate[float64](t, "firstPicture"))
}

func milliseconds(count float64) time.Duration {
	return time.Duration(count * float64(time.Millisecond))
}
