package web

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// uploadEndpoint is an endpoint that creates something from a large body.
func uploadEndpoint(limit int64, handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > limit {
			writeError(w, tooLarge(limit))
			return
		}
		body := upload{http.MaxBytesReader(w, r.Body, limit), http.NewResponseController(w)}
		patient := *r
		patient.Body = body
		created, err := handle(&patient)
		if err == nil {
			writeJSON(w, http.StatusCreated, created)
			return
		}
		// Over HTTP/1 a browser reads no reply until it has sent everything, and would report a dead connection.
		stillSending := r.ProtoMajor == 1 && body.connection.EnableFullDuplex() == nil
		writeError(w, err)
		if stillSending && body.connection.Flush() == nil {
			_, _ = io.Copy(io.Discard, body) // Other clients hang up on seeing the refusal.
		}
	}
}

func tooLarge(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge, api.Invalid, "the upload is over the limit of %d MiB", limit>>20)
}

// upload is a body that may take any time, as long as it keeps coming.
type upload struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (u upload) Read(buffer []byte) (int, error) {
	// These fail only on a closed connection, which the read reports.
	_ = u.connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	n, err := u.ReadCloser.Read(buffer)
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, tooLarge(over.Limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, api.Errorf(api.Invalid, "the upload was cut short; send it again")
	}
	_ = u.connection.SetReadDeadline(time.Time{})
	return n, err
}
