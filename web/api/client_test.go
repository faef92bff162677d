package api

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	client, err := NewClient(server.URL, "token\n", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	require.NoError(t, err)
	return client
}

func failure[Reply any](_ Reply, err error) error { return err }

func TestClientRoutes(t *testing.T) {
	// Each request comes back as a refusal that describes it.
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusConflict)
		_, _ = fmt.Fprintf(w, `{"code":"conflict","error":%q}`, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
	})
	ctx := t.Context()
	for want, err := range map[string]error{
		`GET /api/v1/status`:                               failure(c.Status(ctx)),
		`POST /api/v1/signin-links`:                        failure(c.SignInLink(ctx)),
		`GET /api/v1/clusters`:                             failure(c.Clusters(ctx)),
		`POST /api/v1/clusters {"name":"n"}`:               failure(c.CreateCluster(ctx, NewCluster{Name: "n"})),
		`GET /api/v1/clusters/c`:                           failure(c.Cluster(ctx, "c")),
		`PATCH /api/v1/clusters/c {"size":"all"}`:          failure(c.ChangeCluster(ctx, "c", ClusterChange{Size: new(AllNodes)})),
		`DELETE /api/v1/clusters/c`:                        c.DeleteCluster(ctx, "c"),
		`GET /api/v1/clusters/c/poster`:                    failure(c.Poster(ctx, "c")),
		`GET /api/v1/clusters/c/activity`:                  failure(c.Activity(ctx, "c")),
		`POST /api/v1/clusters/c/join-link`:                failure(c.RenewJoinLink(ctx, "c")),
		`PATCH /api/v1/clusters/c/nodes/n {"paused":true}`: failure(c.ChangeNode(ctx, "c", "n", NodeChange{Paused: new(true)})),
		`DELETE /api/v1/clusters/c/nodes/n`:                c.RemoveNode(ctx, "c", "n"),
		`POST /api/v1/clusters/c/cameras {"name":"n"}`:     failure(c.AddCamera(ctx, "c", CameraConfig{Name: "n"})),
		`GET /api/v1/jobs`:                                 failure(c.Jobs(ctx)),
		`GET /api/v1/jobs/j`:                               failure(c.Job(ctx, "j")),
		`POST /api/v1/jobs/j/cancel`:                       failure(c.CancelJob(ctx, "j")),
		`DELETE /api/v1/jobs/j`:                            c.RemoveJob(ctx, "j"),
		`GET /api/v1/cameras`:                              failure(c.Cameras(ctx)),
		`GET /api/v1/cameras/%C3%A9%20%2F%3F%23%25`:        failure(c.Camera(ctx, "é /?#%")),
		`PATCH /api/v1/cameras/n {"paused":false}`:         failure(c.ChangeCamera(ctx, "n", CameraChange{Paused: new(false)})),
		`DELETE /api/v1/cameras/n`:                         c.RemoveCamera(ctx, "n"),
		`POST /api/v1/cameras/n/keys/viewer`:               failure(c.RenewKey(ctx, "n", ViewerKey)),
		`GET /api/v1/cameras/n/results`:                    failure(c.Results(ctx, "n")),
	} {
		assert.Equal(t, &Error{Code: Conflict, Message: want}, err)
	}
	for _, name := range []string{"", ".", ".."} {
		assert.ErrorContains(t, c.RemoveNode(ctx, "c", name), "is not a name")
	}
}

func TestClientReplies(t *testing.T) {
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/v1/cameras":
			_, _ = io.WriteString(w, `[{"name":"door"}]`)
		case "/api/v1/cameras/door":
			w.WriteHeader(http.StatusNoContent)
		case "/api/v1/clusters":
			http.Redirect(w, r, "/api/v1/cameras", http.StatusTemporaryRedirect)
		default:
			_, _ = io.WriteString(w, "<html>")
		}
	})
	cameras, err := c.Cameras(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []Camera{{Name: "door"}}, cameras)
	assert.NoError(t, c.RemoveCamera(t.Context(), "door"))
	assert.ErrorContains(t, failure(c.Clusters(t.Context())), "HTTP status 307")
	assert.ErrorContains(t, failure(c.Status(t.Context())), "is not Mobile Storm's")
}

// NewClient makes no connection, so none of these addresses is contacted.
func TestNewClient(t *testing.T) {
	for server, origin := range map[string]string{
		"http://127.0.0.1:8080/":         "http://127.0.0.1:8080",
		"http://[::1]:8080":              "http://[::1]:8080",
		"HTTP://localhost":               "http://localhost",
		" storm.test:8443 ":              "https://storm.test:8443",
		"https://storm.test/join#a.b.c":  "https://storm.test",
		"http://storm.test/#secret":      "",
		"http://192.0.2.1":               "",
		"http://localhost.storm.test":    "",
		"http://127.0.0.1@storm.test":    "",
		"rtsp://user:secret@127.0.0.1":   "",
		"https://127.0.0.1:port/#secret": "",
		"":                               "",
	} {
		c, err := NewClient(server, "token", nil)
		if origin == "" {
			require.Error(t, err, server)
			assert.NotContains(t, err.Error(), "secret")
		} else if assert.NoError(t, err, server) {
			assert.Equal(t, origin, c.origin)
		}
	}
	assert.ErrorContains(t, failure(NewClient("localhost", " ", nil)), "token is missing")
	assert.ErrorContains(t, failure(NewClient("localhost", "token", []byte("text"))), "no PEM certificate")
}
