package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const linkLifetime = time.Hour

var (
	errNotSignedIn = api.Errorf(api.Unauthorized,
		`sign in, or send the operator token as "Authorization: Bearer TOKEN"`)
	errWrongToken = api.Errorf(api.Unauthorized,
		"that is not the operator token; set MOBILESTORM_TOKEN to the one that the appliance uses")
	errSessionOver = api.Errorf(api.Unauthorized,
		`this session has ended; run "mobilestorm link" to sign in again`)
	errWrongSecret = api.Errorf(api.Unauthorized,
		`that token is wrong, or that link has been used or has expired; run "mobilestorm link" for a new one`)
	errCrossOrigin = refuse(http.StatusForbidden, api.Unauthorized,
		"a page from another origin may not make changes; use the dashboard or the operator token")
)

// SignInLink makes a link that opens the dashboard once, within an hour. The secret is in the
// fragment, which reaches no log and which a chat program's link preview does not spend.
func (s *Server) SignInLink() string {
	secret := rand.Text()
	s.links.add(secret, time.Now().Add(linkLifetime))
	return s.config.BaseURL() + "/signin#" + secret
}

// signInRequest holds a sign-in link's secret or the operator token.
type signInRequest struct {
	Secret string `json:"secret"`
}

func (s *Server) routeSignIn(r chi.Router) {
	r.Use(guard(s.checkOrigin))
	r.Post("/api/v1/session", s.signIn)
	r.Delete("/api/v1/session", func(w http.ResponseWriter, r *http.Request) {
		s.sessions.end(w, r)
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	request, err := readJSON[signInRequest](r)
	if err == nil {
		secret := strings.TrimSpace(request.Secret)
		err = s.throttle.attempt(r, errWrongSecret, func() bool { return s.isToken(secret) || s.links.take(secret) })
	}
	if err != nil {
		writeError(w, err)
		return
	}
	s.sessions.start(w, r)
	w.WriteHeader(http.StatusNoContent)
}

// guard makes middleware that passes on only the requests that a check accepts.
func guard(check func(*http.Request) error) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := check(r); err != nil {
				writeError(w, err)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func (s *Server) checkOperator(r *http.Request) error {
	if token, ok := bearerToken(r); ok {
		return s.throttle.attempt(r, errWrongToken, func() bool { return s.isToken(token) })
	}
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return errNotSignedIn
	}
	if err := s.checkOrigin(r); err != nil {
		return err
	}
	// A forged cookie is a guess at the token too.
	return s.throttle.attempt(r, errSessionOver, func() bool { return s.sessions.valid(cookie.Value) })
}

func (s *Server) checkOrigin(r *http.Request) error {
	if s.crossOrigin.Check(r) != nil {
		return errCrossOrigin
	}
	return nil
}

// isToken compares hashes, so that its time gives away not even the token's length.
func (s *Server) isToken(guess string) bool {
	got, want := sha256.Sum256([]byte(guess)), sha256.Sum256([]byte(s.config.Token))
	return guess != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
