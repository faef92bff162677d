package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// recordingCommand runs "mobilestorm recording", and requires that it succeeds.
func (a *appliance) recordingCommand(args ...string) string {
	a.tb.Helper()
	stdout, stderr, status := run(a.tb, slices.Concat([]string{"recording", "--data", a.data}, args)...)
	require.Zero(a.tb, status, stderr)
	return stdout
}

func (a *appliance) recorder() api.Recorder {
	a.tb.Helper()
	recorder, err := a.Recorder(a.tb.Context())
	require.NoError(a.tb, err)
	return recorder
}

func (a *appliance) disk(name string) api.Disk {
	disks := a.recorder().Disks
	if i := slices.IndexFunc(disks, func(d api.Disk) bool { return d.Name == name }); i >= 0 {
		return disks[i]
	}
	return api.Disk{}
}

// awaitRecording waits for a stretch of so many seconds from now on, and returns it.
func (a *appliance) awaitRecording(camera string, seconds int) (found api.Range) {
	a.tb.Helper()
	from := time.Now()
	waitFor(a.tb, "a recording of "+camera, func() bool {
		timeline, _ := a.Timeline(a.tb.Context(), api.Range{Camera: camera, From: from, To: from.Add(patience)})
		return slices.ContainsFunc(timeline.Stretches, func(s api.Stretch) bool {
			found = api.Range{Camera: camera, From: s.From, To: s.From.Add(time.Duration(seconds) * time.Second)}
			return !s.Away && s.To.After(found.To)
		})
	})
	return found
}

func (a *appliance) export(r api.Range, style string) (path string) {
	a.tb.Helper()
	path = filepath.Join(a.tb.TempDir(), style+".mp4")
	a.recordingCommand("export", r.Camera, path, "--style", style, "--from", r.From.Format(time.RFC3339Nano), "--to", r.To.Format(time.RFC3339Nano))
	return path
}

func recordingsIn(folder string) []string {
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*", "*.mp4"))
	return paths
}

func sightsIn(t *testing.T, path string) (sights []sighted) {
	t.Helper()
	grey := toolOutput(t, "ffmpeg", "-i "+path+" -fps_mode passthrough -pix_fmt gray -f rawvideo -")
	for frame := range slices.Chunk([]byte(grey), lobby.Width*lobby.Height) {
		sights = append(sights, sightOf(frame))
	}
	return sights
}

func TestRecordingOutlivesItsDisksAndItsAppliance(t *testing.T) {
	t.Parallel()
	own, shelf := filepath.Join(t.TempDir(), "own"), filepath.Join(t.TempDir(), "shelf")
	a := startAppliance(t, "--executors", "0", "--recordings", own)
	flags := []string{"--storage", shelf, "--data", t.TempDir()}
	node := startNode(t, a.cluster().JoinURL, "shelf", flags...)
	a.addCamera(api.CameraConfig{Name: "lobby", URL: lobby.MP4(t)})
	a.waitForCamera("lobby", api.CameraLive)
	waitFor(t, "the node", func() bool { return a.node("shelf").OffersStorage && a.camera("lobby").InputMbps > 0 })
	require.Empty(t, recordingsIn(own), "recording is off by default")
	require.Contains(t, a.recordingCommand("on", "lobby"), "hours at the present rate")
	a.awaitRecording("lobby", 1)
	require.NoDirExists(t, shelf, "an offer is not taken until the operator says so")

	// The appliance's drive is pulled. The camera stays live, and a storage node takes over.
	require.NoError(t, os.Rename(own, own+"-pulled"))
	waitFor(t, "a notice", func() bool {
		status, _ := a.Status(t.Context())
		return strings.Contains(fmt.Sprint(status.Notices), "The disk of appliance cannot be used")
	})
	waitFor(t, "an alert", func() bool {
		alerts, _ := a.Alerts(t.Context())
		return strings.Contains(fmt.Sprint(alerts), string(api.DiskTrouble)+" appliance")
	})
	received := a.camera("lobby").FramesReceived
	a.recordingCommand("add-node", "shelf")
	onShelf := a.awaitRecording("lobby", 1)
	require.Greater(t, a.camera("lobby").FramesReceived, received)
	require.Len(t, sightsIn(t, a.export(onShelf, api.MarkedExport)), lobby.FPS)

	require.NoError(t, os.Rename(own+"-pulled", own))
	node.kill()
	backHome := a.awaitRecording("lobby", 1)
	require.Equal(t, "missing", a.disk("shelf").State)
	require.Contains(t, a.recordingCommand("list", "lobby"), "out of reach")

	a.restart()
	require.NotEmpty(t, sightsIn(t, a.export(backHome, api.PlainExport)))

	a.recordingCommand("off", "lobby")
	require.Contains(t, a.recordingCommand("delete", "lobby", "--all"), "as soon as those can be reached")
	require.NotEmpty(t, recordingsIn(shelf))
	startNode(t, a.cluster().JoinURL, "shelf", flags...)
	waitFor(t, "the files to go", func() bool { return len(recordingsIn(shelf))+len(recordingsIn(own)) == 0 })
}

func TestBlurredExportsAndPrivateRecordingsShowNoFace(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.skipUnlessItCanBlur()
	film := filepath.Join(t.TempDir(), "film.mp4")
	toolOutput(t, "ffmpeg", "-i "+lobby.MP4(t)+" -f lavfi -i sine=d=2 -c:v copy "+film)
	a.addCamera(api.CameraConfig{Name: "lobby", URL: film, Record: new(true), Sound: new(true)})
	a.change("lobby", api.CameraChange{Paused: new(true)}) // An export must not lean on what was found live.
	waitFor(t, "sound", func() bool { return a.camera("lobby").SoundArriving })
	recorded := a.awaitRecording("lobby", 2)

	require.Equal(t, []sighted{faceShows}, slices.Compact(sightsIn(t, a.export(recorded, api.PlainExport))))
	blurred := a.export(recorded, api.BlurredExport)
	require.Equal(t, slices.Repeat([]sighted{facesBlurred}, 2*lobby.FPS), sightsIn(t, blurred))
	require.Equal(t, "h264\nopus\n", toolOutput(t, "ffprobe", "-of csv=p=0 -show_entries stream=codec_name "+blurred))
	packets, _ := strconv.Atoi(strings.TrimSpace(toolOutput(t, "ffprobe", "-of csv=p=0 -count_packets -select_streams a -show_entries stream=nb_read_packets "+blurred)))
	require.Greater(t, packets, 50)

	query := recorded.Query()
	query.Set("video", "converted")
	query.Set("codec", "vp8")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, a.url+"/api/v1/recordings/lobby/stream?"+query.Encode(), nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+a.token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	replay, err := io.ReadAll(reply.Body)
	require.NoError(t, errors.Join(err, reply.Body.Close()))
	require.Contains(t, string(replay), `"codec":"vp8"`)
	require.Equal(t, 2*lobby.FPS, strings.Count(string(replay), `"kind":"key"`)+strings.Count(string(replay), `"kind":"delta"`))

	a.change("lobby", api.CameraChange{Privacy: new(true), Paused: new(false)})
	a.recordingCommand("delete", "lobby", "--all")
	a.awaitRecording("lobby", 1)
	a.terminate()
	stored := recordingsIn(filepath.Join(a.data, "recordings"))
	require.NotEmpty(t, stored)
	for _, path := range stored {
		require.NotContains(t, sightsIn(t, path), faceShows)
	}
}

// boxShows is true while the replay's canvas has a pixel as vivid as only a box is.
const boxShows = `(() => {
	const canvas = document.querySelector(".replay canvas");
	const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width || 1, canvas.height || 1);
	for (let i = 0; i < data.length; i += 4) if (Math.max(data[i + 1], data[i + 2]) > 250 && data[i] < 70) return true;
})()`

func TestTheDashboardRecordsReplaysAndDeletes(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	a.waitForWorker("appliance")
	a.addCamera(api.CameraConfig{Name: "lobby & hall", URL: lobby.MP4(t)})
	dashboard := a.openDashboard(startBrowser(t))
	dashboard.visit("Recordings")
	dashboard.waitForText("The disks would last")
	dashboard.use("Record lobby & hall")
	dashboard.waitForText("of disk left")
	var recorded api.Range
	waitFor(t, "seconds that were all analysed", func() bool {
		recorded = a.awaitRecording("lobby & hall", 3)
		timeline, err := a.Timeline(t.Context(), api.Range{Camera: recorded.Camera, From: recorded.From, To: recorded.To.Add(-time.Second)})
		return err == nil && !slices.Contains(timeline.Faces, nil)
	})
	dashboard.use("Record lobby & hall")
	dashboard.waitForText("Faces in view, up to 2")
	dashboard.waitForText("The disks would last")

	const shownAt = `Date.parse(document.querySelector(".replay time[datetime]").dateTime)`
	moment := recorded.From.UnixMilli()
	evaluate[any](dashboard, fmt.Sprintf(`location.hash = "#/recordings/lobby%%20%%26%%20hall/%d"`, moment))
	dashboard.waitUntil(fmt.Sprintf("%s > %d && %s", shownAt, moment, boxShows))
	dashboard.waitForText("End of the recording")
	end := evaluate[int64](dashboard, shownAt)
	require.GreaterOrEqual(t, end, recorded.To.UnixMilli()-200)
	perform(dashboard, chromedp.Click(chromedp.CSS(".timeline")))
	dashboard.waitUntil(fmt.Sprintf("%s < %d", shownAt, end-500))

	evaluate[any](dashboard, `HTMLAnchorElement.prototype.click = function () { window.downloaded = this.href }`)
	dashboard.use("Export")
	evaluate[any](dashboard, `document.querySelector("dialog select").value = "marked"`)
	dashboard.confirm()
	require.Greater(t, evaluate[int](dashboard, `fetch(downloaded).then(async (reply) => (await reply.blob()).size)`), 10_000)

	dashboard.use("Delete all")
	dashboard.confirm()
	dashboard.waitForText("Nothing has been recorded")
	require.Empty(t, recordingsIn(filepath.Join(a.data, "recordings")))
}
