package web

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Recordings manages what this appliance has recorded.
type Recordings interface {
	Recorder() api.Recorder
	ChangeRecorder(change api.RecorderChange) (api.Recorder, error)
	ForgetDisk(id string) error
	Timeline(r api.Range, steps int) (api.Timeline, error)
	// Replay gives cues whose At is when they were recorded. convertTo is a codec, or empty for the camera's own.
	Replay(r api.Range, convertTo string) (play.Viewing, error)
	// Export calls begin, with the range's start, once nothing is left to refuse.
	Export(ctx context.Context, r api.Range, style string, begin func(time.Time) io.Writer) error
	DeleteRecording(ctx context.Context, r api.Range) (api.Deletion, error)
}

const (
	defaultSteps, maxSteps = 600, 10_000
	// replayTail lets a page show the pictures that it has buffered before the stream ends.
	replayTail = 500 * time.Millisecond
)

func routeRecordings(r chi.Router, recordings Recordings) {
	r.Get("/api/v1/recorder", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return recordings.Recorder(), nil
	}))
	r.Patch("/api/v1/recorder", jsonEndpoint(http.StatusOK, func(_ *http.Request, change api.RecorderChange) (any, error) {
		return recordings.ChangeRecorder(change)
	}))
	r.Delete("/api/v1/recorder/disks/{id}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, recordings.ForgetDisk(param(r, "id"))
	}))
	r.Delete("/api/v1/recordings/{name}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		what, err := rangeOf(r)
		if err != nil {
			return nil, err
		}
		return recordings.DeleteRecording(r.Context(), what)
	}))
	r.Get("/api/v1/recordings/{name}/timeline", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		what, err := rangeOf(r, "steps")
		if err != nil {
			return nil, err
		}
		steps, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("steps"), strconv.Itoa(defaultSteps)))
		if err != nil || steps < 1 || steps > maxSteps {
			return nil, api.Errorf(api.Invalid, "steps must be a whole number from 1 to %d", maxSteps)
		}
		return recordings.Timeline(what, steps)
	}))
	r.Get("/api/v1/recordings/{name}/stream", fallible(func(w http.ResponseWriter, r *http.Request) error {
		return replay(w, r, recordings)
	}))
	r.Get("/api/v1/recordings/{name}/export", fallible(func(w http.ResponseWriter, r *http.Request) error {
		return export(w, r, recordings)
	}))
}

func rangeOf(r *http.Request, otherKeys ...string) (api.Range, error) {
	return api.ParseRange(param(r, "name"), r.URL.RawQuery, otherKeys...)
}

// replay sends the messages of a live stream, with times that count from 1970.
func replay(w http.ResponseWriter, r *http.Request, recordings Recordings) error {
	what, err := rangeOf(r, "codec", "video")
	if err != nil {
		return err
	}
	convertTo, err := streamCodec(r)
	switch wish := play.Wish(r.URL.Query().Get("video")); {
	case err != nil:
		return err
	case wish == play.Cheapest:
		convertTo = ""
	case wish != play.Converted:
		return api.Errorf(api.Invalid, "video is %s or left out, not %q", play.Converted, wish)
	}
	viewing, err := recordings.Replay(what, convertTo)
	if err != nil {
		return err
	}
	sendStream(w, r, func(ctx context.Context, show func(play.Cue)) error {
		shown := false
		err := viewing(ctx, func(cue play.Cue) {
			shown = true
			show(cue)
		})
		if shown {
			time.Sleep(replayTail)
		}
		return err
	}, time.Unix(0, 0))
	return nil
}

func export(w http.ResponseWriter, r *http.Request, recordings Recordings) error {
	what, err := rangeOf(r, "style")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	style, begun := cmp.Or(r.URL.Query().Get("style"), api.PlainExport), false
	err = recordings.Export(ctx, what, style, func(start time.Time) io.Writer {
		offerAsFile(w, fmt.Sprintf("%s %s %s.mp4", what.Camera, start.UTC().Format("2006-01-02 15-04-05Z"), style))
		out, wanted := startFeed(w, r, "video/mp4")
		if begun = true; !wanted {
			cancel()
		}
		return out
	})
	if begun && err != nil && r.Method != http.MethodHead {
		panic(http.ErrAbortHandler) // A file that stops short would play, and pass for whole.
	}
	if begun {
		return nil
	}
	return err
}
