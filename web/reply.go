package web

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"reflect"
	"strconv"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var statusOfCode = map[api.Code]int{
	api.Invalid:      http.StatusBadRequest,
	api.Unauthorized: http.StatusUnauthorized,
	api.NotFound:     http.StatusNotFound,
	api.Conflict:     http.StatusConflict,
	api.Unavailable:  http.StatusServiceUnavailable,
}

// statusError is a refusal for which HTTP has a more exact status than its code implies.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func refuse(status int, code api.Code, format string, args ...any) error {
	return statusError{api.Errorf(code, format, args...), status}
}

// endpoint makes a handler of a function that returns a reply's body or an error.
func endpoint(status int, handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := handle(r)
		switch {
		case err != nil:
			writeError(w, err)
		case status == http.StatusNoContent:
			w.WriteHeader(status)
		default:
			writeJSON(w, status, body)
		}
	}
}

// jsonEndpoint is an endpoint whose request has a body.
func jsonEndpoint[T any](status int, handle func(*http.Request, T) (any, error)) http.HandlerFunc {
	return endpoint(status, func(r *http.Request) (any, error) {
		body, err := readJSON[T](r)
		if err != nil {
			return nil, err
		}
		return handle(r, body)
	})
}

// fallible makes a handler of a function that writes its own reply, or returns an error before it has begun to.
func fallible(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			writeError(w, err)
		}
	}
}

// offerAsFile has a browser save the reply under a name.
func offerAsFile(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func writeError(w http.ResponseWriter, err error) {
	refusal := refusalOf(err)
	status, known := statusOfCode[refusal.Code]
	if !known {
		status = http.StatusInternalServerError
	}
	if exact, ok := errors.AsType[statusError](err); ok {
		status = exact.status
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="Mobile Storm"`)
	}
	writeJSON(w, status, refusal)
}

// refusalOf keeps the text of an unforeseen error for the log, since it was not written for guests.
func refusalOf(err error) api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return *refusal
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return api.Error{Code: api.Unavailable, Message: "the request did not finish in time; try again"}
	}
	slog.Error("request failed", "error", err)
	return api.Error{Code: api.Internal, Message: "the appliance failed to do that; its log says why"}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	data, err := json.Marshal(withEmptyLists(reflect.ValueOf(body)).Interface())
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)+1)) // It is then whole while a refused upload goes on.
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n')) // A client that has gone cannot be told.
}

// withEmptyLists copies a value with its nil slices made empty, so that no list is written as null.
func withEmptyLists(value reflect.Value) reflect.Value {
	switch value.Kind() {
	case reflect.Slice:
		list := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		for i := range value.Len() {
			list.Index(i).Set(withEmptyLists(value.Index(i)))
		}
		return list
	case reflect.Struct:
		record := reflect.New(value.Type()).Elem()
		record.Set(value)
		for i := range record.NumField() {
			if field := record.Field(i); field.CanSet() {
				field.Set(withEmptyLists(field))
			}
		}
		return record
	default:
		return value
	}
}
