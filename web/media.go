package web

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const sdpType = "application/sdp"

type openSession func(ctx context.Context, camera, key, offer string) (Session, error)

// routeMedia adds WHIP (RFC 9725) and WHEP, which has the same shape. An answer holds every
// candidate, so sessions take no PATCH.
func (s *Server) routeMedia(r chi.Router) {
	media := s.config.Appliance
	r.Use(allowAnyOrigin)
	for prefix, open := range map[string]openSession{"/whip": media.Publish, "/whep": media.Watch} {
		camera, session := prefix+"/{name}", prefix+"/{name}/{session}"
		r.Post(camera, answerOffer(open))
		r.Delete(session, func(w http.ResponseWriter, r *http.Request) {
			// Success is 200, not 204: OBS takes anything else as a failure.
			if err := media.Hangup(param(r, "session")); err != nil {
				writeError(w, err)
			}
		})
		for _, pattern := range []string{camera, session} {
			r.Options(pattern, preflight)
			// Section 4.1 asks for an empty success. It says nothing of whether the camera exists.
			r.Get(pattern, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		}
	}
}

// allowAnyOrigin is safe here because these routes take keys and never cookies.
func allowAnyOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Location, Accept-Post")
		next.ServeHTTP(w, r)
	})
}

func preflight(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS")
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	w.Header().Set("Accept-Post", sdpType)
}

func answerOffer(open openSession) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		session, err := acceptOffer(r, open)
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", sdpType)
		w.Header().Set("Location", r.URL.EscapedPath()+"/"+url.PathEscape(session.ID))
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, session.Answer) // If the peer has gone, ICE ends the session.
	}
}

func acceptOffer(r *http.Request, open openSession) (Session, error) {
	key := r.URL.Query().Get("key")
	if token, ok := bearerToken(r); ok && key == "" {
		key = token
	}
	if key == "" {
		return Session{}, api.Errorf(api.Unauthorized, "the camera's key is missing; send it as ?key= or as a Bearer token")
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != sdpType {
		return Session{}, refuse(http.StatusUnsupportedMediaType, api.Invalid, "send an SDP offer with Content-Type: %s", sdpType)
	}
	offer, err := readBody(r)
	if err != nil {
		return Session{}, err
	}
	return open(r.Context(), param(r, "name"), key, string(offer))
}

// Media opens WebRTC sessions. Each call checks the camera's key itself, and refuses a wrong key
// and an unknown camera alike.
type Media interface {
	Publish(ctx context.Context, camera, key, offer string) (Session, error)
	Watch(ctx context.Context, camera, key, offer string) (Session, error)
	// Hangup ends a session. Its id is a secret that only its peer knows.
	Hangup(id string) error
}

// Session is an accepted WHIP or WHEP offer.
type Session struct {
	ID     string
	Answer string
}
