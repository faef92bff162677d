package web

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// routePages adds the UI. Its files are the same for everyone and hold no data: a page's key stays
// in the fragment until its script presents it.
func (s *Server) routePages(r chi.Router) {
	r.Use(middleware.Compress(5))
	dashboard := s.page("dashboard.html")
	r.Get("/", func(w http.ResponseWriter, r *http.Request) {
		if s.checkOperator(r) != nil {
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
			return
		}
		dashboard(w, r)
	})
	r.Get("/signin", s.page("signin.html"))
	r.Get("/watch/{name}", s.page("watch.html"))
	r.Get("/camera/{name}", s.page("camera.html"))
	r.Get("/static/{file}", s.staticFile)
	s.routePhoneTest(r)
}

func (s *Server) page(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { s.writePage(w, http.StatusOK, name) }
}

func (s *Server) writePage(w http.ResponseWriter, status int, name string) {
	page, err := fs.ReadFile(s.config.UI, name)
	if err != nil {
		writeError(w, api.Errorf(api.Unavailable, `this program was built without its pages; build it with "make build"`))
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(page) // A client that has gone cannot be told.
}

// noRoute answers a mistyped link with a page, and a program with the API's error.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	if wantsPage(r) && !strings.HasPrefix(r.URL.Path, "/api/") {
		s.writePage(w, http.StatusNotFound, "missing.html")
		return
	}
	notFound(w, r)
}

func wantsPage(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

func (s *Server) staticFile(w http.ResponseWriter, r *http.Request) {
	name := "static/" + param(r, "file")
	if info, err := fs.Stat(s.config.UI, name); err != nil || info.IsDir() {
		notFound(w, r)
		return
	}
	// The build puts a hash of each file's content in its name.
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, s.config.UI, name)
}

//go:embed plain.html
var plainHTML string

var plainPage = template.Must(template.New("plain").Parse(plainHTML))

// leadToHTTPS is all that another machine gets over plain HTTP. It leaves out the query, which may hold a key.
func (s *Server) leadToHTTPS(w http.ResponseWriter, r *http.Request) {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; script-src 'nonce-%[1]s'; style-src 'nonce-%[1]s'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'", nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if test, ok := strings.CutPrefix(r.URL.Path, PhoneTestPath); ok {
		s.config.Appliance.PhoneArrived(test, peerAddress(r))
	}
	if r.URL.Path != "/" && !wantsPage(r) {
		w.WriteHeader(http.StatusForbidden) // A script must not mistake this page for what it asked for.
	}
	origin := s.config.SecureURL()
	host := (&url.URL{Host: strings.TrimPrefix(origin, "https://")}).Hostname()
	// Only writing can fail, and a client that has gone cannot be told.
	_ = plainPage.Execute(w, map[string]string{"Nonce": nonce, "Host": host, "URL": origin + r.URL.EscapedPath()})
}
