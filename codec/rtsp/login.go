package rtsp

import (
	"errors"
	"net/url"
	"strings"

	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/headers"
)

const realm = "mobilestorm"

// ErrBusy is wrapped by a gate that refuses a client whose key is right, so that it is not told to sign in.
var ErrBusy = errors.New("there is no room")

// Keyring lists a camera's keys. A Digest login proves a key without sending it, so each must be tried.
type Keyring func(camera string) []string

// AcceptDigest offers Digest logins as well as Basic ones. The gates still decide what a key allows.
func (s *Server) AcceptDigest(keys Keyring) { s.handler.keyring.Store(&keys) }

func (h *handler) loginMethods() []auth.VerifyMethod {
	if h.keyring.Load() == nil {
		return []auth.VerifyMethod{auth.VerifyMethodBasic}
	}
	// Some clients take the first that they know. FFmpeg cannot sign in where SHA-256 is offered too.
	return []auth.VerifyMethod{auth.VerifyMethodDigestMD5, auth.VerifyMethodBasic}
}

// refusal goes with no error, so the connection stays open for a client that sends its password only when asked.
func (h *handler) refusal(c *client, cause error) *base.Response {
	if errors.Is(cause, ErrBusy) {
		return status(base.StatusServiceUnavailable)
	}
	challenge := auth.GenerateWWWAuthenticate(h.loginMethods(), realm, c.nonce)
	return &base.Response{StatusCode: base.StatusUnauthorized, Header: base.Header{"WWW-Authenticate": challenge}}
}

// credentials finds the key in the query, or as the password of any user.
func (h *handler) credentials(c *client, path, rawQuery string, request *base.Request) (camera, key string) {
	camera = strings.Trim(path, "/")
	if query, _ := url.ParseQuery(rawQuery); query.Has("key") {
		return camera, query.Get("key")
	}
	var login headers.Authorization
	if login.Unmarshal(request.Header["Authorization"]) != nil {
		return camera, ""
	}
	if keys := h.keyring.Load(); keys != nil && login.Method == headers.AuthMethodDigest {
		for _, key := range (*keys)(camera) {
			if auth.Verify(request, login.Username, key, h.loginMethods(), realm, c.nonce) == nil {
				return camera, key
			}
		}
	}
	return camera, login.BasicPass
}
