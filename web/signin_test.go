package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func statusWith(s *Server, options ...option) int {
	return send(s, "GET /api/v1/status", "", options...).Code
}

func TestASignInLinkWorksOnce(t *testing.T) {
	s := newServer(&fakeAppliance{}, operatorToken)
	var link api.SignInLink
	require.NoError(t, json.Unmarshal(send(s, "POST /api/v1/signin-links", "", asOperator).Body.Bytes(), &link))
	page, secret, _ := strings.Cut(link.URL, "#")
	assert.Equal(t, "http://127.0.0.1:8080/signin", page)

	var admitted atomic.Int32
	var racers sync.WaitGroup
	for range freeFailures {
		racers.Go(func() {
			if trySignIn(s, secret).Code == http.StatusNoContent {
				admitted.Add(1)
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 1, admitted.Load())
}

func TestLinksAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(&fakeAppliance{}, operatorToken)
		early, late := linkSecret(s), linkSecret(s)
		time.Sleep(linkLifetime - time.Second)
		session := onlyCookie(t, trySignIn(s, early))
		time.Sleep(2 * time.Second)
		assert.Contains(t, trySignIn(s, late).Body.String(), "has expired")

		assert.Equal(t, http.StatusOK, statusWith(s, cookie(session)))
		time.Sleep(sessionLifetime)
		assert.Equal(t, http.StatusUnauthorized, statusWith(s, cookie(session)))

		session.Value = "9" + session.Value
		assert.Equal(t, http.StatusUnauthorized, statusWith(s, cookie(session)), "its holder cannot extend it")
	})
}

func TestASessionOutlivesARestart(t *testing.T) {
	session := onlyCookie(t, trySignIn(newServer(&fakeAppliance{}, operatorToken), " "+operatorToken+"\n"))
	assert.Equal(t, http.StatusOK, statusWith(newServer(&fakeAppliance{}, operatorToken), cookie(session)))
}

func TestCookieAttributes(t *testing.T) {
	s := newServer(&fakeAppliance{}, operatorToken)
	at := func(origin string) *http.Cookie {
		return onlyCookie(t, send(s, "POST "+origin+"/api/v1/session", `{"secret":"operator-token"}`))
	}
	plain, secure := at("http://[::1]:8080"), at("https://[::1]:8443")
	assert.NotEqual(t, plain.Name, secure.Name, "ports of one host share a cookie jar")
	assert.False(t, plain.Secure)
	assert.True(t, secure.Secure)
	assert.True(t, plain.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, plain.SameSite)
	assert.NotContains(t, plain.Value, operatorToken)
}

func TestSigningOutEndsOnlyThatSession(t *testing.T) {
	s := newServer(&fakeAppliance{}, operatorToken)
	laptop, phone := onlyCookie(t, trySignIn(s, operatorToken)), onlyCookie(t, trySignIn(s, operatorToken))
	assert.Negative(t, onlyCookie(t, send(s, "DELETE /api/v1/session", "", cookie(laptop))).MaxAge)
	assert.Equal(t, http.StatusUnauthorized, statusWith(s, cookie(laptop)))
	assert.Equal(t, http.StatusOK, statusWith(s, cookie(phone)))
}

func TestGuessingIsSlowedAndTheTokenStillWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(&fakeAppliance{}, operatorToken)
		elapsed := func(do func()) time.Duration {
			start := time.Now()
			do()
			return time.Since(start)
		}
		for range freeFailures {
			assert.Equal(t, http.StatusUnauthorized, trySignIn(s, "guess").Code)
		}

		const guesses = 30
		assert.GreaterOrEqual(t, elapsed(func() {
			var guessers sync.WaitGroup
			for range guesses {
				guessers.Go(func() { assert.Equal(t, http.StatusTooManyRequests, statusWith(s, bearer("guess"))) })
			}
			guessers.Wait()
		}), (guesses-1)*attemptInterval, "guessing in parallel is no faster")

		signedIn := func(options ...option) func() {
			return func() { assert.Equal(t, http.StatusOK, statusWith(s, append(options, asOperator)...)) }
		}
		assert.Zero(t, elapsed(signedIn(from("127.0.0.2:1"))), "another address does not wait")
		assert.Equal(t, attemptInterval, elapsed(signedIn()), "a quick answer would reveal a right guess")

		time.Sleep(freeFailures * forgiveInterval)
		assert.Equal(t, http.StatusUnauthorized, statusWith(s, bearer("guess"), from("127.0.0.3:1")))
		assert.Len(t, s.throttle.offenders, 1, "a forgiven address is forgotten")
	})
}
