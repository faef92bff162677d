package web

import (
	"net/http"
	"time"
)

const (
	jsonLinesType = "application/x-ndjson"
	// stalledReaderTimeout frees the connection of a client that has stopped reading.
	stalledReaderTimeout = 30 * time.Second
)

// feed is a reply that is sent as it is written.
type feed struct {
	w     http.ResponseWriter
	reply *http.ResponseController
}

// startFeed sends the header, and reports whether the client waits for a body.
func startFeed(w http.ResponseWriter, r *http.Request, contentType string) (_ feed, wanted bool) {
	w.Header().Set("Content-Type", contentType)
	f := feed{w, http.NewResponseController(w)}
	return f, f.reply.Flush() == nil && r.Method != http.MethodHead
}

func (f feed) Write(data []byte) (int, error) {
	if err := f.reply.SetWriteDeadline(time.Now().Add(stalledReaderTimeout)); err != nil {
		return 0, err
	}
	if written, err := f.w.Write(data); err != nil {
		return written, err
	}
	if err := f.reply.Flush(); err != nil {
		return 0, err
	}
	// HTTP/2 resets a stream at its deadline even while it is idle, as it is when a camera is away.
	return len(data), f.reply.SetWriteDeadline(time.Time{})
}
