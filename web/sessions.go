package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const sessionLifetime = 14 * 24 * time.Hour

// sessions issues the operator's cookies. A cookie is EXPIRY.NONCE.SIGNATURE, signed with the token,
// so it outlives a restart and dies with the token.
type sessions struct {
	token     string
	signedOut tickets
}

func (s *sessions) start(w http.ResponseWriter, r *http.Request) {
	expiry := strconv.FormatInt(time.Now().Add(sessionLifetime).Unix(), 10)
	setCookie(w, r, s.sign(expiry, rand.Text()), int(sessionLifetime.Seconds()))
}

func (s *sessions) valid(cookie string) bool {
	expiry, rest, _ := strings.Cut(cookie, ".")
	nonce, _, _ := strings.Cut(rest, ".")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	return err == nil && hmac.Equal([]byte(cookie), []byte(s.sign(expiry, nonce))) &&
		time.Now().Unix() < seconds && !s.signedOut.has(cookie)
}

// end deletes the browser's cookie, and refuses copies of it for as long as this process runs.
func (s *sessions) end(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil && s.valid(cookie.Value) {
		s.signedOut.add(cookie.Value, time.Now().Add(sessionLifetime))
	}
	setCookie(w, r, "", -1)
}

func (s *sessions) sign(expiry, nonce string) string {
	claim := expiry + "." + nonce
	mac := hmac.New(sha256.New, []byte(s.token))
	mac.Write([]byte("session " + claim))
	return claim + "." + hex.EncodeToString(mac.Sum(nil))
}

// cookieName includes the port, because browsers share cookies between all the ports of a host.
func cookieName(r *http.Request) string {
	return "mobilestorm" + (&url.URL{Host: r.Host}).Port()
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: r.TLS != nil,
		// Strict would sign out an operator who follows a link from another appliance.
		SameSite: http.SameSiteLaxMode,
	})
}
