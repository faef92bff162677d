package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestAnOrganiserIsAlertedAndReportsOnAnEvent(t *testing.T) {
	t.Parallel()
	var posted sync.Map
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var post api.AlertPost
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&post))
		posted.Store(string(post.Alert.Kind)+" "+post.Alert.Subject, post)
	}))
	defer receiver.Close()
	a := startAppliance(t, "--demo")
	cli := func(args ...string) string {
		stdout, stderr, status := run(t, append(args, "--data", a.data)...)
		require.Zero(t, status, stderr)
		return stdout
	}
	a.addCamera(api.CameraConfig{Name: "Stage", URL: scene.Clip{Faces: 2}.MP4(t), Record: new(true)})
	gone := publish(t, hall.MP4(t), a.addCamera(api.CameraConfig{Name: "Door"}).RTSPPublishURL, "-stream_loop", "-1")
	a.waitForCamera("Door", api.CameraLive)
	gone.kill()
	a.addCamera(api.CameraConfig{Name: "Unused"})

	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Alerts")
	dashboard.use("Add webhook")
	dashboard.submit("url", receiver.URL+"/secret")
	dashboard.waitForText("Nothing has been posted yet")
	dashboard.use("Test")
	dashboard.waitForText("Last delivered")

	dashboard.visit("Audience")
	dashboard.useOn("Stage", "Zones")
	dashboard.use("Add area")
	dashboard.submit("limit", "1")
	dashboard.waitForCard("Stage", "Zone 1", "limit 1")
	cli("zone", "set", "Stage", "Zone 1", "--area", "0,0,1,1")
	cli("zone", "set", "Stage", "Left", "--area", "0,0,0.5,1", "--limit", "1")
	for _, alert := range []string{"zone_over_limit Stage/Zone 1", "camera_down Door"} {
		waitFor(t, alert, func() bool { _, ok := posted.Load(alert); return ok })
	}
	dashboard.waitForText("has 2 faces in view, over its limit of 1")
	assert.NotRegexp(t, "Unused|Left", cli("alert", "list"))
	a.change("demo", api.CameraChange{Paused: new(true)})

	const name = "=<b>Gala 1/2"
	dashboard.use("Add event")
	dashboard.waitUntil(`document.querySelector("[name=start]")`)
	evaluate[any](dashboard, `document.querySelector("[name=start]").stepDown(5)`)
	dashboard.submit("name", name)
	dashboard.waitForCard(name, "Under way", "Dwell time", "Top moments", "faces seen, not unique people", "Left")
	assert.NotContains(t, evaluate[string](dashboard, `document.querySelector("article").innerText`), "demo")
	sheet := evaluate[string](dashboard, `fetch(document.querySelector("a[download]").href).then((reply) => reply.text())`)
	assert.Contains(t, sheet, "summary,'"+name+",Stage,Left,")
	perform(dashboard, chromedp.WaitVisible(chromedp.CSS(`a[href^="#/recordings/Stage/"]`)))

	// The figures, the event and the zones outlive a crash.
	a.change("Stage", api.CameraChange{Paused: new(true), Record: new(false)})
	a.restart()
	var report audience.Report
	require.NoError(t, json.Unmarshal([]byte(cli("event", "report", name, "--json")), &report))
	stage := report.Lines[slices.IndexFunc(report.Lines, func(line audience.Line) bool { return line.Camera == "Stage" })]
	assert.Equal(t, 2, stage.Summary.Peak)
	assert.Len(t, a.camera("Stage").Zones, 2)

	assert.Contains(t, cli("event", "delete", name), "Deleted")
	left, err := a.Audience(t.Context(), api.Range{})
	require.NoError(t, err)
	assert.Empty(t, left.Lines)
	timeline, err := a.Timeline(t.Context(), api.Range{Camera: "Stage"})
	require.NoError(t, err)
	assert.Empty(t, timeline.Stretches)
}
