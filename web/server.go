package web

import (
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Config is what a Server needs. Every field is required.
type Config struct {
	Appliance Appliance
	// Token is the operator's.
	Token string
	// UI holds what web/ui builds: the pages, and their scripts and styles under static/.
	UI fs.FS
	// BaseURL is where sign-in links lead, such as http://127.0.0.1:8080.
	BaseURL func() string
	// SecureURL is where other machines reach the appliance, such as https://192.168.1.20:8443.
	SecureURL func() string
}

// Server is the handler for both the HTTP and the HTTPS listener.
type Server struct {
	config      Config
	router      *chi.Mux
	links       tickets
	sessions    sessions
	throttle    throttle
	crossOrigin http.CrossOriginProtection
}

// New makes a Server.
func New(config Config) *Server {
	s := &Server{config: config, router: chi.NewRouter(), sessions: sessions{token: config.Token}}
	r := s.router
	r.Use(routeByEscapedPath, middleware.GetHead)
	r.NotFound(s.noRoute)
	r.MethodNotAllowed(s.methodNotAllowed)

	r.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	r.Group(s.routePages)
	r.Group(s.routeSignIn)
	r.Group(s.routeMedia)
	r.Group(s.routeJoin)
	r.Group(func(r chi.Router) {
		r.Use(guard(s.checkOperator))
		s.routeAPI(r)
		r.Method(http.MethodGet, "/metrics", metricsHandler(config.Appliance))
	})
	return s
}

// contentSecurityPolicy lets a page use the appliance's own files and nothing inline.
// A browser node starts its workers from the copy that it has stored, and they compile WebAssembly.
const contentSecurityPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; style-src 'self'; " +
	"img-src 'self'; font-src 'self'; connect-src 'self'; media-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // It fails only on a closed connection.
	}
	if r.TLS == nil && !peerAddress(r).IsLoopback() {
		s.leadToHTTPS(w, r)
		return
	}
	s.router.ServeHTTP(w, r)
}

// routeByEscapedPath makes every parameter arrive escaped. Left alone, chi unescapes some paths and
// not others, and a camera named "50%25" could not be told from one named "50%".
func routeByEscapedPath(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		chi.RouteContext(r.Context()).RoutePath = r.URL.EscapedPath()
		next.ServeHTTP(w, r)
	})
}

// param is a path parameter as its owner typed it.
func param(r *http.Request, name string) string {
	value, _ := url.PathUnescape(chi.URLParam(r, name)) // EscapedPath holds only valid escapes.
	return value
}

func notFound(w http.ResponseWriter, r *http.Request) {
	writeError(w, api.Errorf(api.NotFound, "there is nothing at %q; check the address", r.URL.Path))
}

func (s *Server) methodNotAllowed(w http.ResponseWriter, r *http.Request) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions} {
		if s.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			w.Header().Add("Allow", method)
		}
	}
	writeError(w, refuse(http.StatusMethodNotAllowed, api.Invalid,
		"%q does not take %s; the Allow header lists what it takes", r.URL.Path, r.Method))
}
