package admin

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// hostile is a name that would clear the screen, start a line and reverse it.
const hostile = "\x1b[2J\u009b\n\u202eevil"

var (
	moment = time.Date(2026, time.May, 1, 18, 30, 0, 0, time.Local)

	cluster = api.Cluster{
		ID: "default", Name: "Main hall", Size: 2, FPS: 30, Load: api.Load{Percent: 130.4, State: api.LoadLean, NodesNeeded: 1, Advice: "Add 1 node."},
		JoinURL: "https://192.168.1.20:8443/join#default.TOKEN.fingerprint", Nodes: []api.Node{
			{
				ID: "a1", Name: "舞台", Kind: "native", Appliance: true, State: api.NodeBusy, Executors: 2, FPS: 30,
				Approved: true, Trusted: true, Decoder: "vaapi",
				CapacityFPS: new(210.0), CPU: new(35.2), Memory: new(50.0), Battery: new(81.0), Temperature: new(61.5), RTTMS: new(0.25),
				Tasks: []api.Task{{Camera: "door", Component: "Decoder"}, {Camera: "door", Component: "FaceDetector"}},
			},
			{ID: "b2", Name: "phone", Kind: "native", State: api.NodeFree, Suspect: true, Approved: true, Executors: 1},
			{ID: "c3", Name: "phone", Kind: "native", State: api.NodeLost, Approved: true, Executors: 1},
			{ID: "d4", Name: hostile, Kind: "browser", State: api.NodePaused, Reason: "It waits for approval.", Executors: 1},
		},
	}

	camera = api.Camera{
		Name: "door", Cluster: "default", Source: "push", State: api.CameraLive, Mode: "video", MinFace: 0.07, Lookahead: 0.5, MaxDelay: 5,
		Codec: "H.264", Width: 1280, Height: 720, InputFPS: 30, FPS: 29.9, LatencyMS: 540, DelayMS: 1000, Faces: 3, Viewers: 2,
		Attributes: true, OutgoingMbps: 2.1, Trusted: api.TrustedCapacity{Summary: "No trusted node is at work."},
		FramesReceived: 900, FramesAnalysed: 885, FramesSkipped: 15, Replays: 1,
		ViewerURL: "https://192.168.1.20:8443/watch/door#V", CameraPageURL: "https://192.168.1.20:8443/camera/door#P",
		Topology: api.Topology{
			Components: []api.Component{{Name: "GOPDistributor", Tasks: 1}, {Name: "Decoder", Tasks: 2, Failures: 1}},
			Edges:      []api.Edge{{From: "GOPDistributor", To: "Decoder", Grouping: "shuffle", Rate: 30}},
		},
	}

	runningJob = api.Job{
		ID: "j1", Name: hostile, Cluster: "default", State: api.JobRunning, Frames: 900, FramesDone: 899, Submitted: moment,
		Deadline: moment.Add(time.Minute), PredictedFinish: moment.Add(80 * time.Second),
		Shares: []api.JobShare{{Node: "舞台", Frames: 600}, {Node: "phone", Frames: 299}},
	}

	doneJob = api.Job{
		ID: "j2", Name: "talk.mp4", Cluster: "default", State: api.JobDone, Frames: 30, FramesDone: 30, Submitted: moment,
		Finished: moment.Add(time.Second), Shares: []api.JobShare{{Node: "phone", Frames: 30}},
		Summary: &api.JobSummary{Seconds: 2, Frames: 30, FramesWithFaces: 15, MeanFaces: 1.5, PeakFaces: 4, PeakTime: 0.8, Tracks: 5},
	}

	graph = api.Graph{
		Name: "my count", Cluster: "default", Kind: api.UsersTopology, State: api.TopologyFinished, Code: "9f86d081",
		Components: []api.GraphComponent{
			{Name: "lines", Spout: true, Home: true, Tasks: 1, Emitted: 10, LatencyMS: 4.5, Replays: 2},
			{
				Name: "count", Tasks: 2, Nodes: []string{"phone", "舞台"}, Received: 10, LatencyMS: 0.125, Capacity: 0.4, Errors: 2,
				LastError: &api.ComponentError{Time: moment, Node: "phone", Message: hostile},
			},
		},
		Edges: []api.GraphEdge{{Edge: api.Edge{From: "lines", To: "count", Grouping: "fields", Rate: 10}, Stream: "words"}},
	}

	replies = map[string]any{
		"POST /clusters/{id}/topologies": graph,
		"GET /topologies":                []api.Graph{graph},
		"/topologies/{name}":             graph,
		"GET /topologies/{name}/outputs": api.Output{Time: moment, Output: "out", Key: hostile, Bytes: []byte{0xff, 0}},
		"POST /clusters/{id}/jobs":       runningJob,
		"GET /jobs":                      []api.Job{runningJob, doneJob},
		"/jobs/j1":                       runningJob,
		"/jobs/j2":                       doneJob,
		"POST /jobs/j2/cancel":           doneJob,
		"GET /jobs/j2/results":           map[string]int{"frame": 0},
		"GET /status": api.Status{
			Version: "1.0", Detector: "YuNet", Store: "zookeeper", Notices: []string{"ZooKeeper is down."},
			Appliances: []api.Appliance{{ID: "a1", Name: "laptop", URL: "https://192.168.1.20:8443", Leader: true, Self: true}},
		},
		"POST /signin-links":            api.SignInLink{URL: "https://192.168.1.20:8443/#once"},
		"GET /clusters":                 []api.Cluster{cluster},
		"POST /clusters":                cluster,
		"/clusters/{id}":                cluster,
		"POST /clusters/{id}/join-link": cluster,
		"GET /clusters/{id}/activity": api.Activity{
			Events: []api.Event{{Time: moment, Kind: api.EventJoined, Message: hostile + " joined"}},
			GOPs:   []api.GOP{{Time: moment, Camera: "door", Number: 7, Frames: 15, Node: "phone", Attempts: 2}, {Time: moment, Camera: "door", Number: 8, Frames: 15}},
		},
		"/clusters/{id}/nodes/{node}":     cluster.Nodes[0],
		"POST /camera-tests":              api.CameraTest{Codec: "h264", Width: 1280, Height: 720},
		"POST /clusters/{id}/cameras":     camera,
		"GET /cameras":                    []api.Camera{camera, {Name: "yard", Cluster: "default", Source: "pull", State: api.CameraFailed, Paused: true, Error: hostile}},
		"/cameras/{name}":                 camera,
		"POST /cameras/{name}/keys/{key}": camera,
	}
)

const results = `{"frame":1,"time":0.5,"faces":[{"track":1}],"node":"phone","latency_ms":41.2}` + "\n" + `{"frame":2,"time":0.6,"faces":[],"skipped":true}` + "\n"

// appliance answers with the replies above over HTTPS, and notes the last request.
type appliance struct {
	*httptest.Server
	dir      string
	requests chan string
}

func startAppliance(t *testing.T) *appliance {
	routes := http.NewServeMux()
	for pattern, reply := range replies {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { assert.NoError(t, json.NewEncoder(w).Encode(reply)) })
	}
	routes.HandleFunc("GET /cameras/{name}/results", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, results)
		if r.PathValue("name") == "endless" {
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-r.Context().Done()
		}
	})
	a := &appliance{dir: t.TempDir(), requests: make(chan string, 100)}
	a.Server = httptest.NewUnstartedServer(http.StripPrefix("/api/v1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.requests <- strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.URL.RequestURI(), body))
		if r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
			assert.NoError(t, json.NewEncoder(w).Encode(api.Errorf(api.Unauthorized, "wrong token %s", hostile)))
			return
		}
		routes.ServeHTTP(w, r)
	})))
	a.Config.ErrorLog = log.New(io.Discard, "", 0)
	a.StartTLS()
	t.Cleanup(a.Close)
	t.Setenv(tokenVariable, "")
	t.Setenv("XDG_DATA_HOME", a.dir)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw})
	require.NoError(t, config.WriteContact(config.DefaultDataDir(), config.Contact{URL: a.URL, Token: "token", AuthorityPEM: authority}))
	return a
}

func (a *appliance) lastRequest() (request string) {
	for len(a.requests) > 0 {
		request = <-a.requests
	}
	return request
}

func execute(ctx context.Context, out io.Writer, line string) error {
	root := &cobra.Command{Use: "mobilestorm", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(Commands()...)
	root.SetArgs(strings.Fields(line))
	root.SetOut(out)
	return root.ExecuteContext(ctx)
}

func run(t *testing.T, line string) (string, error) {
	var out strings.Builder
	err := execute(t.Context(), &out, line)
	return out.String(), err
}

func assertHarmless(t *testing.T, text string) {
	t.Helper()
	assert.False(t, strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }), "%q", text)
}

// TestCommands compares all that is sent and printed with testdata/transcript.txt. After a change on purpose, run it with UPDATE=1.
func TestCommands(t *testing.T) {
	a := startAppliance(t)
	var transcript strings.Builder
	for _, line := range []string{
		"link", "status",
		"cluster list", "cluster create hall", "cluster show", "cluster resize 3", "cluster resize hall ALL", "cluster renew",
		"cluster delete hall", "cluster remove-node 舞台", "cluster remove-node hall c3", "cluster log",
		"cluster approval on", "cluster approval hall OFF", "cluster approve d4", "cluster trust 舞台", "cluster distrust hall a1",
		"cluster pause b2", "cluster resume b2", "cluster resize auto",
		"job submit testdata/recording --deadline 10m --min-face 7% --no-attributes --trusted-only --cluster hall",
		"job list", "job show j1", "job show j2", "job results j2", "job cancel j2", "job remove j1",
		"topology list", "topology show t", "topology tail t --last 5", "topology pause t", "topology resume t",
		"topology rebalance t count=2 a=b=ALL", "topology kill t",
		"camera list", "camera add door", "camera show a/b?c", "camera pause door", "camera resume door",
		"camera add door rtsp://camera/1 --cluster hall --username u --password 007 --mode Static --min-face 7% --lookahead 0 --max-delay 1500ms --tasks 2",
		"camera set door --privacy on --areas 0,0,25%,1 --areas 0.5,0.5,0.1,0.1 --sound off --priority 3", "camera set door --areas none",
		"camera renew door viewer", "camera remove door",
	} {
		out, err := run(t, line)
		require.NoError(t, err, line)
		fmt.Fprintf(&transcript, "$ mobilestorm %s\n> %s\n%s\n", line, a.lastRequest(), out)
		assertHarmless(t, out)

		out, err = run(t, line+" --json")
		require.NoError(t, err, line)
		assert.True(t, json.Valid([]byte(out)), out)
		assertHarmless(t, out)
	}
	const path = "testdata/transcript.txt"
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(path, []byte(transcript.String()), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), transcript.String())
}

func TestJSONLosesNothing(t *testing.T) {
	startAppliance(t)
	out, err := run(t, "cluster show --json")
	require.NoError(t, err)
	var got api.Cluster
	require.NoError(t, json.Unmarshal([]byte(out), &got))
	assert.Equal(t, cluster, got)
}

func TestFileIsSentAsAnAbsolutePath(t *testing.T) {
	a := startAppliance(t)
	t.Chdir(a.dir)
	_, err := run(t, "camera add clip stage.mp4")
	require.NoError(t, err)
	assert.Contains(t, a.lastRequest(), `"url":"`+filepath.Join(a.dir, "stage.mp4"))
}

func TestResults(t *testing.T) {
	startAppliance(t)
	out, err := run(t, "camera results door")
	assert.ErrorContains(t, err, "the results ended")
	assert.Equal(t, ""+
		"   FRAME        TIME    FACES    LATENCY  NODE\n"+
		"       1      0.50 s        1      41 ms  phone\n"+
		"       2      0.60 s  skipped          -  -\n", out)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reader, writer := io.Pipe()
	finished := make(chan error)
	go func() { finished <- execute(ctx, writer, "camera results endless --json") }()
	got := make([]byte, len(results))
	_, err = io.ReadFull(reader, got)
	require.NoError(t, err)
	assert.Equal(t, results, string(got))
	interrupt()
	assert.NoError(t, <-finished)
}

func TestMistakes(t *testing.T) {
	a := startAppliance(t)
	for line, want := range map[string]string{
		"cluster shw":                          `unknown command "shw"`,
		"cluster delete":                       "usage: mobilestorm cluster delete CLUSTER",
		"cluster approval maybe":               "on or off",
		"job submit testdata":                  "is a folder",
		"job submit - --deadline 10":           "such as 90s",
		"topology rebalance t count":           "should look like count=2",
		"topology rebalance t count=0":         "should look like count=2",
		"topology submit . --topology missing": "no such file",
		"cluster resize 0":                     "a whole number from 1",
		"cluster remove-node phone":            "give one of their ids: b2, c3",
		"cluster remove-node tablet":           `has no node "tablet"`,
		"camera renew door admin":              "publish or viewer",
		"camera add door --min-face 4":         "like 4% or 0.04",
		"status --data " + a.dir:               `is "mobilestorm serve" running?`,
		"status --server " + a.URL:             "set MOBILESTORM_TOKEN",
		"camera list --data x --server y":      "[data server]",
		"status --ca " + a.dir + "/missing":    "read --ca",
	} {
		_, err := run(t, line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestAnotherServer(t *testing.T) {
	a := startAppliance(t)
	t.Setenv(tokenVariable, "token")
	_, err := run(t, "status --server "+a.URL)
	assert.ErrorContains(t, err, "give --ca")

	trusting := "status --server " + a.URL + " --ca " + filepath.Join(config.DefaultDataDir(), "ca.pem")
	_, err = run(t, trusting)
	assert.NoError(t, err)

	t.Setenv(tokenVariable, "stale")
	_, err = run(t, trusting)
	require.ErrorContains(t, err, "the token came from MOBILESTORM_TOKEN")
	assertHarmless(t, err.Error())

	a.Close()
	_, err = run(t, trusting)
	assert.ErrorContains(t, err, `is "mobilestorm serve" running?`)
}

func TestQRCodeOnATerminal(t *testing.T) {
	screen := &page{terminal: true}
	screen.joinLink(cluster)
	assert.Contains(t, screen.text.String(), "█ ▄▄▄▄▄ █", "a finder pattern, dark on light")
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for commands := Commands(); len(commands) > 0; commands = commands[1:] {
		if command := commands[0]; command.HasSubCommands() {
			commands = append(commands, command.Commands()...)
		} else {
			assert.Contains(t, command.Example, "mobilestorm "+command.CommandPath())
		}
	}
}
