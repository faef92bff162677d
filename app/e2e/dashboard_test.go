package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// hostileName would be markup in a page, and a query, a fragment or a bad escape in an address.
const hostileName = `<img src=x onerror="alert(1)"> 入口 50%25 ?a#b`

// submit fills in one field of the open dialog, if any is named, and presses its main button.
func (t *tab) submit(field, text string) {
	t.tb.Helper()
	if field != "" {
		perform(t, chromedp.SendKeys(chromedp.CSS("dialog[open] [name="+field+"]"), text))
	}
	perform(t, chromedp.Click(chromedp.CSS("dialog[open] [type=submit]")))
}

// waitForPageWith is waitForText while one page gives way to another, when a script may fail to run.
func (t *tab) waitForPageWith(text string) {
	t.tb.Helper()
	waitFor(t.tb, text, func() bool {
		shown, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return err == nil && strings.Contains(shown, text)
	})
}

func TestAnOrganiserUsesTheDashboard(t *testing.T) {
	a := startAppliance(t)
	a.addNode(hostileName)
	dashboard := startBrowser(t).open(a.signIn)
	dashboard.waitForPageWith("No cameras yet")
	require.Equal(t, a.url+"/", evaluate[string](dashboard, "location.href"))
	require.Empty(t, evaluate[string](dashboard, "document.cookie"), "scripts cannot read the session")
	evaluate[any](dashboard, `window.violations = [];
		addEventListener("securitypolicyviolation", (event) => violations.push(event.violatedDirective))`)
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
	dashboard.submit("", "")
	dashboard.waitForText("No cameras yet")

	perform(dashboard, chromedp.Click(chromedp.Search(`//nav/a[.="Cluster"]`)))
	requireNameIsText("article h3")
	dashboard.waitForText("on 2 nodes")
	dashboard.press("Use fewer nodes")
	dashboard.waitForText("Free")
	require.Equal(t, api.Size(1), a.cluster().Size)
	dashboard.press("Use all")
	dashboard.waitForText("on 2 nodes")
	require.Equal(t, api.AllNodes, a.cluster().Size)

	// The session outlives the appliance, and the page recovers untouched.
	a.kill()
	dashboard.waitForText("out of date")
	a.restart()
	dashboard.waitUntil(`document.querySelector("article") && !document.body.innerText.includes("out of date")`)
	require.Empty(t, evaluate[[]string](dashboard, "violations"))

	dashboard.press("Sign out")
	dashboard.waitForPageWith("Or enter the operator token")
	perform(dashboard, chromedp.Navigate(a.url))
	dashboard.waitForPageWith("Or enter the operator token")
}
