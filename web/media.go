package web

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const sdpType = "application/sdp"

type openSession func(r *http.Request, key, offer string) (Session, error)

// routeMedia adds the routes that take a camera's keys. WHEP has the shape of WHIP (RFC 9725).
// An answer holds every candidate, so sessions take no PATCH.
func (s *Server) routeMedia(r chi.Router) {
	media := s.config.Appliance
	r.Use(allowAnyOrigin)
	r.Get("/stream/{name}", s.stream)
	r.Get("/snapshot/{name}", s.snapshot)
	for prefix, open := range map[string]openSession{"/whip": s.publish, "/whep": s.watch} {
		camera, session := prefix+"/{name}", prefix+"/{name}/{session}"
		r.Post(camera, answerOffer(open))
		r.Delete(session, fallible(func(_ http.ResponseWriter, r *http.Request) error {
			// Success is 200, not 204: OBS takes anything else as a failure.
			return media.Hangup(param(r, "session"))
		}))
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

func cameraKey(r *http.Request) (string, error) {
	key := r.URL.Query().Get("key")
	if token, ok := bearerToken(r); ok && key == "" {
		key = token
	}
	if key == "" {
		return "", api.Errorf(api.Unauthorized, "the camera's key is missing; send it as ?key= or as a Bearer token")
	}
	return key, nil
}

func acceptOffer(r *http.Request, open openSession) (Session, error) {
	key, err := cameraKey(r)
	if err != nil {
		return Session{}, err
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != sdpType {
		return Session{}, refuse(http.StatusUnsupportedMediaType, api.Invalid, "send an SDP offer with Content-Type: %s", sdpType)
	}
	offer, err := readBody(r)
	if err != nil {
		return Session{}, err
	}
	return open(r, key, string(offer))
}

func (s *Server) publish(r *http.Request, key, offer string) (Session, error) {
	return s.config.Appliance.Publish(r.Context(), param(r, "name"), key, offer)
}

func (s *Server) watch(r *http.Request, key, offer string) (Session, error) {
	wish, err := wishOf(r)
	if err != nil {
		return Session{}, err
	}
	session, err := s.config.Appliance.Watch(r.Context(), param(r, "name"), key, wish, offer)
	if errors.Is(err, play.ErrUnplayable) {
		err = refuse(http.StatusNotAcceptable, api.Invalid, "%v", err)
	}
	return session, err
}

func wishOf(r *http.Request) (play.Wish, error) {
	switch wish := play.Wish(r.URL.Query().Get("video")); wish {
	case play.Cheapest, play.Rendered, play.Converted, play.Unconverted:
		return wish, nil
	default:
		return "", api.Errorf(api.Invalid, "video is %s, %s or %s, not %q", play.Rendered, play.Converted, play.Unconverted, wish)
	}
}

func (s *Server) snapshot(w http.ResponseWriter, r *http.Request) {
	var jpeg []byte
	key, err := cameraKey(r)
	if err == nil {
		jpeg, err = s.config.Appliance.Snapshot(r.Context(), param(r, "name"), key)
	}
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(jpeg) // A client that has gone cannot be told.
}

// Media takes and gives video. Each call checks the camera's key itself, and refuses a wrong key
// and an unknown camera alike.
type Media interface {
	Publish(ctx context.Context, camera, key, offer string) (Session, error)
	Watch(ctx context.Context, camera, key string, wish play.Wish, offer string) (Session, error)
	View(camera, key string, wish play.Wish, player play.Player) (play.Viewing, error)
	// Snapshot returns a JPEG file.
	Snapshot(ctx context.Context, camera, key string) ([]byte, error)
	// Hangup ends a session. Its id is a secret that only its peer knows.
	Hangup(id string) error
}

// Session is an accepted WHIP or WHEP offer.
type Session struct {
	ID     string
	Answer string
}
