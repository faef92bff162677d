package web

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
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
