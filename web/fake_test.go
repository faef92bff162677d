package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	operatorToken = "operator-token"
	viewerKey     = "viewer-key"
	publishKey    = "publish-key"
	sessionID     = "session/id"
)

// fakeAppliance records what it is asked to do, and fails if it has an err.
type fakeAppliance struct {
	status   api.Status
	cameras  []api.Camera
	clusters []api.Cluster
	results  chan []byte
	err      error
	// arrivals are those of phones at the plain page.
	arrivals []string

	mu    sync.Mutex
	calls []string
}

func (f *fakeAppliance) record(format string, args ...any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, fmt.Sprintf(format, args...))
	return f.err
}

func (f *fakeAppliance) Status() api.Status {
	_ = f.record("status")
	return f.status
}

func (f *fakeAppliance) Clusters() []api.Cluster {
	_ = f.record("clusters")
	return f.clusters
}

func (f *fakeAppliance) Cameras() []api.Camera {
	_ = f.record("cameras")
	return f.cameras
}

func (f *fakeAppliance) Cluster(id string) (api.Cluster, error) {
	return api.Cluster{ID: id, Nodes: []api.Node{{}}}, f.record("cluster %s", id)
}

func (f *fakeAppliance) Activity(id string) (api.Activity, error) {
	return api.Activity{}, f.record("activity %s", id)
}

func (f *fakeAppliance) CreateCluster(_ context.Context, request api.NewCluster) (api.Cluster, error) {
	return api.Cluster{}, f.record("create cluster %q", request.Name)
}

func (f *fakeAppliance) ChangeCluster(_ context.Context, id string, change api.ClusterChange) (api.Cluster, error) {
	return api.Cluster{}, f.record("resize %s to %v", id, change.Size)
}

func (f *fakeAppliance) RenewJoinLink(_ context.Context, id string) (api.Cluster, error) {
	return api.Cluster{}, f.record("renew join link %s", id)
}

func (f *fakeAppliance) DeleteCluster(_ context.Context, id string) error {
	return f.record("delete cluster %s", id)
}

func (f *fakeAppliance) ChangeNode(_ context.Context, cluster, node string, change api.NodeChange) (api.Node, error) {
	return api.Node{}, f.record("trust node %s of %s %t", node, cluster, change.Trusted != nil && *change.Trusted)
}

func (f *fakeAppliance) RemoveNode(_ context.Context, cluster, node string) error {
	return f.record("remove node %s from %s", node, cluster)
}

func (f *fakeAppliance) Camera(name string) (api.Camera, error) {
	return api.Camera{Name: name}, f.record("camera %s", name)
}

func (f *fakeAppliance) AddCamera(_ context.Context, cluster string, config api.CameraConfig) (api.Camera, error) {
	return api.Camera{}, f.record("add camera %s to %s", config.Name, cluster)
}

func (f *fakeAppliance) ChangeCamera(_ context.Context, name string, change api.CameraChange) (api.Camera, error) {
	return api.Camera{}, f.record("pause %s %t", name, change.Paused != nil && *change.Paused)
}

func (f *fakeAppliance) RenewKey(_ context.Context, name string, key api.Key) (api.Camera, error) {
	return api.Camera{}, f.record("renew %s key of %s", key, name)
}

func (f *fakeAppliance) RemoveCamera(_ context.Context, name string) error {
	return f.record("remove camera %s", name)
}

func (f *fakeAppliance) Results(_ context.Context, name string) (<-chan []byte, error) {
	lines := f.results
	if lines == nil {
		lines = make(chan []byte)
		close(lines)
	}
	return lines, f.record("results %s", name)
}

func (f *fakeAppliance) Publish(_ context.Context, camera, key, offer string) (Session, error) {
	return f.open("publish", camera, offer, key == publishKey)
}

func (f *fakeAppliance) Watch(_ context.Context, camera, key string, wish play.Wish, offer string) (Session, error) {
	if wish == play.Unconverted {
		return Session{}, play.ErrUnplayable
	}
	return f.open("watch", camera, offer, key == viewerKey)
}

func (f *fakeAppliance) open(verb, camera, offer string, allowed bool) (Session, error) {
	if !allowed {
		return Session{}, api.Errorf(api.Unauthorized, "wrong key")
	}
	return Session{ID: sessionID, Answer: "answer to " + offer}, f.record("%s %s", verb, camera)
}

func (f *fakeAppliance) Hangup(id string) error {
	if id != sessionID {
		return api.Errorf(api.NotFound, "no such session")
	}
	return f.record("hang up")
}

func newServer(appliance Appliance, token string) *Server {
	ui := fstest.MapFS{"static/app.js": {Data: []byte("script")}}
	for _, page := range []string{"dashboard", "signin", "watch", "camera", "join", "check"} {
		ui[page+".html"] = &fstest.MapFile{Data: []byte(page + " page")}
	}
	return New(Config{
		Appliance: appliance, Token: token, UI: ui,
		BaseURL:   func() string { return "http://127.0.0.1:8080" },
		SecureURL: func() string { return "https://appliance.test:8443" },
	})
}

// option changes a request before it is served.
type option func(*http.Request)

func header(name, value string) option {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func bearer(token string) option { return header("Authorization", "Bearer "+token) }

func cookie(c *http.Cookie) option { return func(r *http.Request) { r.AddCookie(c) } }

func from(address string) option { return func(r *http.Request) { r.RemoteAddr = address } }

var asOperator = bearer(operatorToken)

// send serves "METHOD TARGET" in memory, as if from loopback. A path alone is on http://127.0.0.1:8080.
func send(s *Server, line, body string, options ...option) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	if strings.HasPrefix(target, "/") {
		target = "http://127.0.0.1:8080" + target
	}
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	request.RemoteAddr = "127.0.0.1:50000"
	for _, change := range options {
		change(request)
	}
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, request)
	return reply
}

func trySignIn(s *Server, secret string, options ...option) *httptest.ResponseRecorder {
	return send(s, "POST /api/v1/session", fmt.Sprintf(`{"secret":%q}`, secret), options...)
}

func onlyCookie(t *testing.T, reply *httptest.ResponseRecorder) *http.Cookie {
	t.Helper()
	require.Equal(t, http.StatusNoContent, reply.Code, reply.Body.String())
	issued, err := http.ParseSetCookie(reply.Header().Get("Set-Cookie"))
	require.NoError(t, err)
	return issued
}

func linkSecret(s *Server) string {
	_, secret, _ := strings.Cut(s.SignInLink(), "#")
	return secret
}
