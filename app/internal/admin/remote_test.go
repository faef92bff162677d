package admin

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// shakyAppliance breaks off its first report of progress, and its first download half-way.
type shakyAppliance struct {
	outcome  api.Job
	onPoll   func()
	polls    atomic.Int32
	removed  atomic.Bool
	received atomic.Value
}

func (a *shakyAppliance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method + " " + strings.TrimPrefix(r.URL.Path, "/api/v1") {
	case "POST /clusters/default/jobs":
		recording, _ := io.ReadAll(r.Body)
		a.received.Store(r.URL.RawQuery + " " + string(recording))
		_ = json.NewEncoder(w).Encode(api.Job{ID: "j1", State: api.JobRunning, Frames: 2})
	case "GET /jobs/j1":
		if a.onPoll != nil {
			a.onPoll()
		}
		if a.polls.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		a.outcome.ID = "j1"
		_ = json.NewEncoder(w).Encode(a.outcome)
	case "GET /jobs/j1/results":
		if r.Header.Get("Range") != "" {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(results))
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(results)))
		_, _ = io.WriteString(w, results[:20])
	case "DELETE /jobs/j1":
		a.removed.Store(true)
	}
}

func (a *shakyAppliance) analyze(ctx context.Context, t *testing.T, out io.Writer) (stderr string, err error) {
	server := httptest.NewServer(a)
	defer server.Close()
	t.Setenv(tokenVariable, "token")
	var notes strings.Builder
	command := &cobra.Command{}
	command.SetIn(strings.NewReader("video"))
	command.SetOut(out)
	command.SetErr(&notes)
	remote := NewRemote(command)
	require.False(t, remote.Wanted())
	require.NoError(t, command.ParseFlags([]string{"--server", server.URL, "--deadline", "10m"}))
	require.True(t, remote.Wanted())
	err = remote.Analyze(ctx, "-", api.CameraConfig{Mode: "static"})
	return notes.String(), err
}

func TestRemoteAnalysisRidesOutBreaks(t *testing.T) {
	a := &shakyAppliance{outcome: api.Job{State: api.JobDone, Error: "it broke off", Deadline: moment, Finished: moment.Add(time.Minute)}}
	var out strings.Builder
	stderr, err := a.analyze(t.Context(), t, &out)
	require.NoError(t, err)
	assert.Equal(t, "deadline=10m0s&mode=static video", a.received.Load())
	assert.Equal(t, results, out.String())
	assert.Contains(t, stderr, "waiting for it to come back")
	assert.Contains(t, stderr, "mobilestorm: warning: it broke off\n")
	assert.Contains(t, stderr, "1m0s late")
	assert.True(t, a.removed.Load())
}

func TestRemoteAnalysisThatEndsBadly(t *testing.T) {
	for message, outcome := range map[string]api.Job{
		"no decoder":    {State: api.JobFailed, Error: "no decoder"},
		"was cancelled": {State: api.JobCancelled},
	} {
		a := &shakyAppliance{outcome: outcome}
		var out strings.Builder
		_, err := a.analyze(t.Context(), t, &out)
		assert.ErrorContains(t, err, message)
		assert.Empty(t, out.String())
		assert.True(t, a.removed.Load())
	}
}

func TestInterruptingRemoteAnalysisRemovesTheJob(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	a := &shakyAppliance{outcome: api.Job{State: api.JobRunning}, onPoll: interrupt}
	_, err := a.analyze(ctx, t, io.Discard)
	assert.ErrorIs(t, err, context.Canceled)
	assert.True(t, a.removed.Load())
}

func TestResultsThatCannotBeWrittenAreKept(t *testing.T) {
	a := &shakyAppliance{outcome: api.Job{State: api.JobDone}}
	reader, full := io.Pipe()
	require.NoError(t, reader.Close())
	_, err := a.analyze(t.Context(), t, full)
	assert.ErrorContains(t, err, "mobilestorm job results j1")
	assert.False(t, a.removed.Load())
}
