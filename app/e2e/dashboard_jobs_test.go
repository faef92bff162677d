package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// choose picks a file on the Jobs page, which opens its dialog.
func (t *tab) choose(file string) {
	t.tb.Helper()
	perform(t, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file}))
	t.waitForText("Analyse " + filepath.Base(file))
}

func TestAnOrganiserAnalysesARecording(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	video, err := os.ReadFile(hall.MP4(t))
	require.NoError(t, err)
	const talk, spare = "<b>入口 50% & more?.mp4", "spare.mp4"
	dir := t.TempDir()
	for _, name := range []string{talk, spare} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), video, 0o600))
	}
	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Jobs")
	dashboard.waitForText("No jobs yet")

	evaluate[any](dashboard, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File(["not a video"], "notes.txt"));
		document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
	}`)
	dashboard.confirm()
	dashboard.waitForCard("notes.txt", "Not accepted")
	require.NotContains(t, evaluate[string](dashboard, "document.body.innerText"), "not answering", "the appliance's own reason is shown")
	dashboard.useOn("notes.txt", "Dismiss")

	dashboard.choose(filepath.Join(dir, spare))
	dashboard.press("Only on trusted nodes")
	dashboard.confirm()
	dashboard.waitForCard(spare, "Waiting", "Add a node")

	dashboard.choose(filepath.Join(dir, talk))
	dashboard.submit("minutes", "10")
	dashboard.waitForCard(talk, "Waiting", "Deadline")
	a.addNode("laptop")
	dashboard.waitForCard(talk, "Done", "to spare", "laptop", "100%", strconv.Itoa(hall.Frames())+" frames", "Most at once")
	lines := evaluate[string](dashboard, `fetch(document.querySelector("a[download]").href).then((reply) => reply.text())`)
	require.Equal(t, hall.Frames(), strings.Count(lines, "\n"))

	dashboard.waitForCard(spare, "Waiting")
	dashboard.useOn(spare, "Stop job")
	dashboard.confirm()
	dashboard.waitForCard(spare, "Cancelled")
	for _, name := range []string{talk, spare} {
		dashboard.useOn(name, "Delete")
		dashboard.confirm()
	}
	dashboard.waitForText("No jobs yet")

	// Every page says what the live cameras are short of.
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	_, err = a.ChangeNode(t.Context(), api.DefaultCluster, a.node("laptop").ID, api.NodeChange{Paused: new(true)})
	require.NoError(t, err)
	dashboard.waitForText("No node is working")
	dashboard.visit("Cluster")
	dashboard.waitUntil(`document.querySelector(".gauge")?.innerText.includes("Skipping video")`)
}
