package e2e

import (
	"strconv"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// startPhone is a Chromium that has not been given a camera, and slows hidden pages down as a volunteer's would.
func startPhone(tb testing.TB, options ...chromedp.ExecAllocatorOption) *browser {
	tb.Helper()
	for _, flag := range []string{
		"use-fake-ui-for-media-stream", "disable-background-timer-throttling", "disable-backgrounding-occluded-windows",
	} {
		options = append(options, chromedp.Flag(flag, false))
	}
	return startBrowser(tb, options...)
}

func call[P, R any](t *tab, command cdp.Command[P, R], params P) R {
	t.tb.Helper()
	reply, err := chromedp.Call(t.ctx, command, params)
	require.NoError(t.tb, err)
	return reply
}

// fillIn sets the join page's field that has this label.
func (t *tab) fillIn(label, value string) {
	t.tb.Helper()
	field := `[...document.querySelectorAll("label")].find((l) => l.textContent.startsWith(` + strconv.Quote(label) + `))?.control`
	t.waitUntil(field)
	evaluate[bool](t, `{
		const field = `+field+`;
		field.value = `+strconv.Quote(value)+`;
		["input", "change"].every((type) => field.dispatchEvent(new Event(type, { bubbles: true })));
	}`)
}

func (t *tab) join(name string, executors int) {
	t.tb.Helper()
	t.fillIn("Name", name)
	t.fillIn("Cores", strconv.Itoa(executors))
	t.press("Join")
}

// addPhone joins a browser to the default cluster, and waits until it has passed its trial.
func (a *appliance) addPhone(name string, executors int) *tab {
	a.tb.Helper()
	phone := startPhone(a.tb).open(a.cluster().JoinURL)
	phone.join(name, executors)
	a.waitForWorker(name)
	return phone
}

func (a *appliance) waitForNodeState(name string, state api.NodeState) {
	a.tb.Helper()
	waitFor(a.tb, name+" to be "+string(state), func() bool { return a.node(name).State == state })
}

func (t *tab) hide() { t.setWindow(cdpbrowser.WindowStateMinimized) }
func (t *tab) show() { t.setWindow(cdpbrowser.WindowStateNormal) }

func (t *tab) setWindow(state cdpbrowser.WindowState) {
	t.tb.Helper()
	window := call(t, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{})
	call(t, cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &cdpbrowser.Bounds{WindowState: state}})
}

// freeze stops the page and its workers, as a phone does to a page in the background.
func (t *tab) freeze() {
	call(t, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: page.SetWebLifecycleStateStateFrozen})
}

func (t *tab) thaw() {
	call(t, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: page.SetWebLifecycleStateStateActive})
	// A page that was frozen stays hidden until its window is shown anew.
	t.hide()
	t.show()
}

// reloadWith runs a script before the page's own.
func (t *tab) reloadWith(script string) {
	t.tb.Helper()
	call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	perform(t, chromedp.Reload())
}

// kitBytes is how much of the kit this page has fetched over the network.
func (t *tab) kitBytes() int {
	t.tb.Helper()
	return evaluate[int](t, `performance.getEntriesByType("resource")
		.filter((entry) => entry.name.includes("/join/kit/")).reduce((sum, entry) => sum + entry.transferSize, 0)`)
}
