package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// maxBodyBytes is several times the largest real body, a browser's SDP offer.
	maxBodyBytes = 64 << 10
	// bodyTimeout frees the connection of a client that promises a body and does not send it.
	bodyTimeout = 30 * time.Second
)

// peerAddress trusts no forwarding header, since anyone can send one.
func peerAddress(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // The zero address is a stranger like any other.
	return peer.Addr().Unmap()
}

func bearerToken(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	if err != nil {
		return nil, api.Errorf(api.Invalid, "the body was cut short; send it again")
	}
	if len(body) > maxBodyBytes {
		return nil, refuse(http.StatusRequestEntityTooLarge, api.Invalid, "the body is over the limit of %d KiB", maxBodyBytes>>10)
	}
	return body, nil
}

// readJSON ignores the Content-Type, which "curl -d" gets wrong, and takes an empty body as {}.
func readJSON[T any](r *http.Request) (value T, err error) {
	body, err := readBody(r)
	if err != nil {
		return value, err
	}
	const byteOrderMark = "\uFEFF"
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte(byteOrderMark))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) {
		return value, explainJSON(err, reflect.TypeFor[T]())
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return value, api.Errorf(api.Invalid, "the body goes on after its JSON object; send one object")
	}
	return value, nil
}

// explainJSON rewords the decoder's errors in the API's terms rather than Go's.
func explainJSON(err error, body reflect.Type) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return api.Errorf(api.Invalid, "the body must be a JSON object (got %s)", mismatch.Value)
		}
		return api.Errorf(api.Invalid, "%q must be %s (got %s)", mismatch.Field, describeType(mismatch.Type), mismatch.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return api.Errorf(api.Invalid, "the body is not valid JSON: %v", err)
	}
	// encoding/json has no error type for this one.
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return api.Errorf(api.Invalid, "unknown key %s; the keys are %s", key, strings.Join(jsonKeys(body), ", "))
	}
	return api.Errorf(api.Invalid, "%v", err)
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Map:
		return "an object"
	default:
		return "a " + t.Kind().String()
	}
}

func jsonKeys(body reflect.Type) (keys []string) {
	for field := range body.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
