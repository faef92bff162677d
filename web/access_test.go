package web

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// who is a set of the credentials below, by name. Nil is everyone.
type who []string

var (
	// Another origin can make a browser send a GET, and cannot read the reply.
	readers    = who{"token", "cookie", "cookie from another origin", "cookie from another port"}
	writers    = who{"token", "cookie"}
	publishers = who{"publish key", "publish key in the query"}
	viewers    = who{"viewer key", "viewer key in the query"}
)

type routeCase struct {
	allowed who
	body    string
	status  int
	// calls is what the appliance is then asked.
	calls string
}

// expectRoutes adds the routes of one part of the front to the table.
func expectRoutes(more map[string]routeCase) bool {
	maps.Copy(routes, more)
	return true
}

// routes has every route. The test fills in {id} with "hall", {name} with "door" and so on.
var routes = map[string]routeCase{
	"GET /healthz":       {status: 200},
	"GET /signin":        {status: 200},
	"GET /watch/{name}":  {status: 200},
	"GET /camera/{name}": {status: 200},
	"GET /static/{file}": {status: 200},
	"GET /":              {allowed: readers, status: 200},
	"GET /metrics":       {allowed: readers, status: 200, calls: "status, cameras, clusters"},

	"POST /api/v1/session":      {body: `{"secret":"operator-token"}`, status: 204},
	"DELETE /api/v1/session":    {status: 204},
	"POST /api/v1/signin-links": {allowed: writers, status: 201},
	"GET /api/v1/status":        {allowed: readers, status: 200, calls: "status"},

	"GET /api/v1/clusters":                      {allowed: readers, status: 200, calls: "clusters"},
	"POST /api/v1/clusters":                     {writers, `{"name":"Hall"}`, 201, `create cluster "Hall"`},
	"GET /api/v1/clusters/{id}":                 {readers, "", 200, "cluster hall"},
	"PATCH /api/v1/clusters/{id}":               {writers, `{"size":3}`, 200, "resize hall to 3"},
	"DELETE /api/v1/clusters/{id}":              {writers, "", 204, "delete cluster hall"},
	"GET /api/v1/clusters/{id}/activity":        {readers, "", 200, "activity hall"},
	"POST /api/v1/clusters/{id}/join-link":      {writers, "", 200, "renew join link hall"},
	"PATCH /api/v1/clusters/{id}/nodes/{node}":  {writers, `{"trusted":true}`, 200, "trust node n1 of hall true"},
	"DELETE /api/v1/clusters/{id}/nodes/{node}": {writers, "", 204, "remove node n1 from hall"},
	"POST /api/v1/clusters/{id}/cameras":        {writers, `{"name":"door"}`, 201, "add camera door to hall"},

	"GET /api/v1/cameras":                    {readers, "", 200, "cameras"},
	"GET /api/v1/cameras/{name}":             {readers, "", 200, "camera door"},
	"PATCH /api/v1/cameras/{name}":           {writers, `{"paused":true}`, 200, "pause door true"},
	"DELETE /api/v1/cameras/{name}":          {writers, "", 204, "remove camera door"},
	"POST /api/v1/cameras/{name}/keys/{key}": {writers, "", 200, "renew viewer key of door"},
	"GET /api/v1/cameras/{name}/results":     {readers, "", 200, "results door"},
}

var fillIn = strings.NewReplacer(
	"{id}", "hall", "{name}", "door", "{node}", "n1", "{key}", "viewer", "{file}", "app.js", "{session}", "session%2Fid",
	"{test}", "t1", "{job}", "j1")

func walk(t *testing.T) (lines []string) {
	require.NoError(t, chi.Walk(newServer(&fakeAppliance{}, operatorToken).router,
		func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			lines = append(lines, method+" "+pattern)
			return nil
		}))
	return lines
}

func inQuery(key string) option {
	return func(r *http.Request) { r.URL.RawQuery = "key=" + key }
}

func credentials(t *testing.T, s *Server) map[string][]option {
	session := onlyCookie(t, trySignIn(s, operatorToken))
	signedOut := onlyCookie(t, trySignIn(s, operatorToken))
	send(s, "DELETE /api/v1/session", "", cookie(signedOut))
	return map[string][]option{
		"nothing":                    nil,
		"token":                      {asOperator},
		"token in the query":         {inQuery(operatorToken)},
		"token as a cookie":          {cookie(&http.Cookie{Name: session.Name, Value: operatorToken})},
		"wrong token":                {bearer(operatorToken + "x")},
		"empty token":                {bearer("")},
		"sign-in link as a token":    {bearer(linkSecret(s))},
		"cookie":                     {cookie(session), header("Sec-Fetch-Site", "same-origin")},
		"cookie as a token":          {bearer(session.Value)},
		"cookie from another origin": {cookie(session), header("Origin", "https://elsewhere.test")},
		"cookie from another port":   {cookie(session), header("Sec-Fetch-Site", "same-site")},
		"cookie after signing out":   {cookie(signedOut)},
		"cookie of another token":    {cookie(onlyCookie(t, trySignIn(newServer(&fakeAppliance{}, "old"), "old")))},
		"viewer key":                 {bearer(viewerKey)},
		"viewer key in the query":    {inQuery(viewerKey)},
		"publish key":                {bearer(publishKey)},
		"publish key in the query":   {inQuery(publishKey)},
		"join invitation":            {bearer("invitation")},
	}
}

func TestEveryRouteAgainstEveryCredential(t *testing.T) {
	lines := walk(t)
	require.Len(t, lines, len(routes))
	for _, line := range lines {
		route, listed := routes[line]
		require.True(t, listed, "add %q to the table", line)
		for name := range credentials(t, newServer(&fakeAppliance{}, operatorToken)) {
			t.Run(line+" with "+name, func(t *testing.T) {
				appliance := &fakeAppliance{}
				s := newServer(appliance, operatorToken)
				options := append(credentials(t, s)[name], header("Content-Type", sdpType))
				reply := send(s, fillIn.Replace(line), route.body, options...)

				want := expectedStatus(line, name)
				assert.Equal(t, want, reply.Code, reply.Body.String())
				if want == route.status {
					assert.Equal(t, route.calls, strings.Join(appliance.calls, ", "))
				} else {
					assert.Empty(t, appliance.calls)
					assert.Empty(t, reply.Header().Get("Set-Cookie"))
				}
				assert.Equal(t, contentSecurityPolicy, reply.Header().Get("Content-Security-Policy"))
			})
		}
	}
}

func expectedStatus(line, credential string) int {
	route := routes[line]
	changesAPI := strings.Contains(line, " /api/") && !strings.HasPrefix(line, "GET")
	switch {
	case changesAPI && strings.HasPrefix(credential, "cookie from another"):
		return http.StatusForbidden
	case route.allowed == nil || slices.Contains(route.allowed, credential):
		return route.status
	case line == "GET /":
		return http.StatusSeeOther
	default:
		return http.StatusUnauthorized
	}
}

func TestAnotherMachineGetsOnlyOnePageOverPlainHTTP(t *testing.T) {
	for _, line := range walk(t) {
		appliance := &fakeAppliance{}
		reply := send(newServer(appliance, operatorToken), fillIn.Replace(line)+"?key="+viewerKey, routes[line].body,
			asOperator, from("192.0.2.7:50000"), header("X-Forwarded-For", "127.0.0.1"))

		_, path, _ := strings.Cut(fillIn.Replace(line), " ")
		assert.Contains(t, reply.Body.String(), `href="https://appliance.test:8443`+path+`"`, line)
		assert.NotContains(t, reply.Body.String(), viewerKey, line)
		assert.Equal(t, path == "/", reply.Code == http.StatusOK, line)
		assert.Empty(t, reply.Header().Get("Set-Cookie"), line)
		assert.Empty(t, appliance.calls, line)
	}
}

func TestWhoIsServed(t *testing.T) {
	for _, c := range []struct {
		scheme, peer string
		status       int
	}{
		{"https", "192.0.2.7:1", 200},
		{"http", "[::1]:1", 200},
		{"http", "[::ffff:127.0.0.1]:1", 200},
		{"http", "[fe80::1%eth0]:1", 403},
		{"http", "", 403},
	} {
		reply := send(newServer(&fakeAppliance{}, operatorToken), "GET "+c.scheme+"://localhost/api/v1/status", "", asOperator, from(c.peer))
		assert.Equal(t, c.status, reply.Code, "%+v", c)
	}
}

func TestEveryRouteIsDocumented(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	var docs []byte
	for _, name := range pages {
		page, err := os.ReadFile(name)
		require.NoError(t, err)
		docs = append(docs, page...)
	}
	for _, line := range walk(t) {
		// The docs cover the empty replies of WHIP and WHEP in a sentence.
		if strings.HasPrefix(line, "OPTIONS") || strings.HasPrefix(line, "GET /wh") {
			continue
		}
		assert.True(t, strings.Contains(string(docs), "`"+line+"`"), "the docs lack %s", line)
	}
}
