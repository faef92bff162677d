package web

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func refusalIn(t *testing.T, reply *httptest.ResponseRecorder) (refusal api.Error) {
	t.Helper()
	assert.Equal(t, "application/json", reply.Header().Get("Content-Type"))
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &refusal))
	return refusal
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	const addCamera = "POST /api/v1/clusters/default/cameras"
	for _, c := range []struct {
		line, body string
		status     int
		message    string
	}{
		{addCamera, `{"nme":"door"}`, 400, `unknown key "nme"; the keys are name, url, username,`},
		{addCamera, `{"name":7}`, 400, `"name" must be a string (got number)`},
		{addCamera, `{"lookahead":"1"}`, 400, `"lookahead" must be a number (got string)`},
		{addCamera, `{"tasks":1.5}`, 400, `"tasks" must be a whole number (got number 1.5)`},
		{addCamera, `["door"]`, 400, "must be a JSON object (got array)"},
		{addCamera, `name=door`, 400, "not valid JSON"},
		{addCamera, `{"name":"door"`, 400, "not valid JSON"},
		{addCamera, `{"name":"a"}{"name":"b"}`, 400, "send one object"},
		{addCamera, `{"name":"` + strings.Repeat("x", maxBodyBytes) + `"}`, 413, "limit of 64 KiB"},
		{"PATCH /api/v1/cameras/door", `{"paused":"yes"}`, 400, `"paused" must be true or false`},
		{"PATCH /api/v1/clusters/default", `{"size":0}`, 400, `size must be "all", "auto" or a whole number`},
		{"POST /api/v1/cameras/door/keys/master", "", 404, "its keys are publish and viewer"},
		{"GET /api/v1/camera", "", 404, `nothing at "/api/v1/camera"`},
		{"PUT /api/v1/cameras/door", "", 405, "does not take PUT"},
		{"GET /static/..%2Fdashboard.html", "", 404, "nothing at"},
		{"POST /whip/door?key=" + publishKey, "offer", 415, "Content-Type: application/sdp"},
		{"DELETE /whep/door/guess", "", 404, "no such session"},
	} {
		appliance := &fakeAppliance{}
		reply := send(newServer(appliance, operatorToken), c.line, c.body, asOperator)
		assert.Equal(t, c.status, reply.Code, c.message)
		assert.Contains(t, refusalIn(t, reply).Message, c.message)
		assert.Empty(t, appliance.calls, c.message)
	}
}

func TestAWrongMethodIsToldTheRightOne(t *testing.T) {
	reply := send(newServer(&fakeAppliance{}, operatorToken), "POST /api/v1/cameras/door/zones", "", asOperator)
	assert.Equal(t, http.StatusMethodNotAllowed, reply.Code)
	assert.Equal(t, []string{"PUT"}, reply.Header().Values("Allow"))
}

func TestBodiesAsPeopleSendThem(t *testing.T) {
	appliance := &fakeAppliance{}
	s := newServer(appliance, operatorToken)
	send(s, "POST /api/v1/clusters", "", asOperator)
	send(s, "POST /api/v1/clusters", "\uFEFF{\"name\":\"Hall\"}\r\n", header("Authorization", "bearer "+operatorToken))
	send(s, "PATCH /api/v1/clusters/default", `{"size":"all"}`, asOperator, header("Content-Type", "application/x-www-form-urlencoded"))
	assert.Equal(t, []string{`create cluster ""`, `create cluster "Hall"`, "resize default to all"}, appliance.calls)
}

func TestTheAppliancesErrorsKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
		code   api.Code
	}{
		{api.Errorf(api.Invalid, "why"), 400, api.Invalid},
		{api.Errorf(api.NotFound, "why"), 404, api.NotFound},
		{fmt.Errorf("wrapped: %w", api.Errorf(api.Conflict, "why")), 409, api.Conflict},
		{api.Errorf(api.Unavailable, "why"), 503, api.Unavailable},
		{context.DeadlineExceeded, 503, api.Unavailable},
		{errors.New("private detail"), 500, api.Internal},
	} {
		for _, line := range []string{"DELETE /api/v1/cameras/door", "GET /api/v1/cameras/door/results"} {
			reply := send(newServer(&fakeAppliance{err: c.err}, operatorToken), line, "", asOperator)
			assert.Equal(t, c.status, reply.Code, c.err)
			assert.Equal(t, c.code, refusalIn(t, reply).Code, c.err)
			assert.NotContains(t, reply.Body.String(), "private detail")
		}
	}
}

func TestNamesArriveAsTyped(t *testing.T) {
	for _, name := range []string{"main hall", "50%", "50%25", "a%2Fb", "入口", "a+b", "a?b#c", "a,b;c", "{x}*", `<b>"'`} {
		appliance := &fakeAppliance{}
		s := newServer(appliance, operatorToken)
		// Clients differ in how much they escape.
		for _, segment := range []string{url.PathEscape(name), strings.ReplaceAll(url.QueryEscape(name), "+", "%20")} {
			send(s, "GET /api/v1/cameras/"+segment, "", asOperator)
		}
		assert.Equal(t, []string{"camera " + name, "camera " + name}, appliance.calls)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	s := newServer(&fakeAppliance{}, operatorToken)
	get := func(path string) string { return send(s, "GET /api/v1/"+path, "", asOperator).Body.String() }
	assert.JSONEq(t, `[]`, get("cameras"))
	assert.JSONEq(t, `[]`, get("clusters"))
	assert.JSONEq(t, `{"samples":[],"gops":[],"events":[]}`, get("clusters/default/activity"))
	assert.Contains(t, get("clusters/default"), `"rtt_ms":null,"tasks":[]`)
	assert.Contains(t, get("cameras/door"), `"topology":{"components":[],"edges":[]}`)
}

func TestResultsArriveAsTheyHappen(t *testing.T) {
	appliance := &fakeAppliance{results: make(chan []byte, 1)}
	server := httptest.NewServer(newServer(appliance, operatorToken))
	defer server.Close()
	defer close(appliance.results)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/api/v1/cameras/door/results", nil)
	require.NoError(t, err)
	asOperator(request)
	reply, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	require.NoError(t, err, "the headers come before any result")
	defer func() { assert.NoError(t, reply.Body.Close()) }()
	assert.Equal(t, "application/x-ndjson", reply.Header.Get("Content-Type"))

	reader := bufio.NewReader(reply.Body)
	for _, want := range []string{"{\"frame\":0}\n", "{\"frame\":1}\n"} {
		appliance.results <- []byte(want)
		got, err := reader.ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAWHIPSessionFromAnotherOrigin(t *testing.T) {
	appliance := &fakeAppliance{}
	s := newServer(appliance, operatorToken)
	const camera = "/whip/50%25%20hall"
	origin := header("Origin", "https://studio.test")

	options := send(s, "OPTIONS "+camera, "", origin).Header()
	assert.Equal(t, sdpType, options.Get("Accept-Post"))
	assert.Contains(t, options.Get("Access-Control-Allow-Headers"), "Authorization")
	assert.Contains(t, options.Get("Access-Control-Allow-Methods"), "DELETE")

	created := send(s, "POST "+camera, "offer", origin, bearer(publishKey), header("Content-Type", "Application/SDP; charset=utf-8"))
	assert.Equal(t, "answer to offer", created.Body.String())
	assert.Equal(t, sdpType, created.Header().Get("Content-Type"))
	assert.Equal(t, "*", created.Header().Get("Access-Control-Allow-Origin"))
	assert.Contains(t, created.Header().Get("Access-Control-Expose-Headers"), "Location")

	session := created.Header().Get("Location")
	trickle := send(s, "PATCH "+session, "", origin)
	assert.Equal(t, http.StatusMethodNotAllowed, trickle.Code)
	assert.Equal(t, []string{"GET", "DELETE", "OPTIONS"}, trickle.Header().Values("Allow"))

	assert.Equal(t, http.StatusOK, send(s, "DELETE "+session, "", origin).Code)
	assert.Equal(t, []string{"publish 50% hall", "hang up"}, appliance.calls)
}

func TestPages(t *testing.T) {
	s := newServer(&fakeAppliance{}, operatorToken)
	for path, page := range map[string]string{"/": "dashboard", "/signin": "signin", "/join": "join", "/watch/a": "watch", "/camera/a": "camera"} {
		reply := send(s, "GET "+path, "", asOperator)
		assert.Equal(t, page+" page", reply.Body.String())
		assert.Equal(t, "no-store", reply.Header().Get("Cache-Control"))
	}
	assert.Contains(t, send(s, "GET /static/app.js", "").Header().Get("Cache-Control"), "immutable")
	assert.Equal(t, "no-store", send(s, "GET /static/missing.js", "").Header().Get("Cache-Control"))

	s.config.UI = fstest.MapFS{}
	assert.Contains(t, refusalIn(t, send(s, "GET /signin", "")).Message, "make build")
}

func TestMetrics(t *testing.T) {
	s := newServer(&fakeAppliance{
		status: api.Status{Appliances: []api.Appliance{{Leader: true}, {Self: true}}},
		cameras: []api.Camera{
			{Name: `入口 "1"`, Cluster: "default", State: api.CameraLive, LatencyMS: 250, FramesSkipped: 3, Topology: api.Topology{
				Components: []api.Component{{Name: "A", Tasks: 2}},
				Edges:      []api.Edge{{From: "A", To: "B", Rate: 15}},
			}},
			{Name: "far", State: api.CameraElsewhere},
		},
		clusters: []api.Cluster{{ID: "default", Nodes: []api.Node{
			{ID: "1", Name: "twin\xff", State: api.NodeBusy, Battery: new(40.0)},
			{ID: "2", Name: "twin\xff", State: api.NodeBusy, Suspect: true},
		}}},
	}, operatorToken)
	text := send(s, "GET /metrics", "", asOperator).Body.String()
	lines := strings.Split(text, "\n")
	for _, want := range []string{
		`mobilestorm_leader 0`,
		`mobilestorm_camera_latency_seconds{camera="入口 \"1\"",cluster="default"} 0.25`,
		`mobilestorm_camera_frames_skipped_total{camera="入口 \"1\"",cluster="default"} 3`,
		`mobilestorm_edge_tuples_per_second{camera="入口 \"1\"",cluster="default",from="A",to="B"} 15`,
		`mobilestorm_cluster_nodes{cluster="default",state="busy"} 2`,
		`mobilestorm_cluster_nodes{cluster="default",state="lost"} 0`,
		"mobilestorm_node_battery_ratio{cluster=\"default\",node=\"twin\uFFFD\",node_id=\"1\"} 0.4",
		"mobilestorm_node_up{cluster=\"default\",node=\"twin\uFFFD\",node_id=\"2\"} 0",
		`# TYPE go_goroutines gauge`,
	} {
		assert.Contains(t, lines, want)
	}
	assert.NotContains(t, text, `"far"`)
	assert.NotContains(t, text, "node_temperature")
}
