package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"GET /api/v1/recorder":                   {readers, "", 200, "recorder"},
	"PATCH /api/v1/recorder":                 {writers, `{"max_gb":5}`, 200, "keep 5 GB"},
	"DELETE /api/v1/recorder/disks/{id}":     {writers, "", 204, "forget disk hall"},
	"DELETE /api/v1/recordings/{name}":       {writers, "", 200, "delete recording of door "},
	"GET /api/v1/recordings/{name}/timeline": {readers, "", 200, "timeline of door in 600"},
	"GET /api/v1/recordings/{name}/stream":   {readers, "", 200, "replay door "},
	"GET /api/v1/recordings/{name}/export":   {readers, "", 200, "export door plain"},
})

func (f *fakeAppliance) Recorder() api.Recorder {
	_ = f.record("recorder")
	return api.Recorder{}
}

func (f *fakeAppliance) ChangeRecorder(change api.RecorderChange) (api.Recorder, error) {
	return api.Recorder{}, f.record("keep %v GB", *change.MaxGB)
}

func (f *fakeAppliance) ForgetDisk(id string) error { return f.record("forget disk %s", id) }

func (f *fakeAppliance) Timeline(r api.Range, steps int) (api.Timeline, error) {
	return api.Timeline{}, f.record("timeline of %s in %d", r.Camera, steps)
}

func (f *fakeAppliance) Replay(r api.Range, convertTo string) (play.Viewing, error) {
	return func(context.Context, func(play.Cue)) error { return nil }, f.record("replay %s %s", r.Camera, convertTo)
}

func (f *fakeAppliance) Export(_ context.Context, r api.Range, style string, begin func(time.Time) io.Writer) error {
	_, _ = begin(r.From).Write([]byte("video"))
	return f.record("export %s %s", r.Camera, style)
}

func (f *fakeAppliance) DeleteRecording(_ context.Context, r api.Range) (api.Deletion, error) {
	return api.Deletion{}, f.record("delete recording of %s %s", r.Camera, r.Query().Encode())
}

func TestADeletionWhoseRangeIsNotUnderstoodDeletesNothing(t *testing.T) {
	for _, query := range []string{
		"form=2030-05-17T14:30:00Z", "from=", "from=yesterday", "to=0001-01-01T00:00:00Z", "to=%zz",
		"from=2030-05-17T14:30:00Z&to=2030-05-17T14:30:00Z", "to=2030-05-17T14:30:00Z&to=2031-05-17T14:30:00Z",
	} {
		appliance := &fakeAppliance{}
		reply := send(newServer(appliance, operatorToken), "DELETE /api/v1/recordings/door?"+query, "", asOperator)
		assert.Equal(t, http.StatusBadRequest, reply.Code, query)
		assert.Empty(t, appliance.calls, query)
	}
	appliance := &fakeAppliance{}
	send(newServer(appliance, operatorToken), "DELETE /api/v1/recordings/door?to=2030-05-17T14:30:00+02:00", "", asOperator)
	assert.Equal(t, []string{"delete recording of door to=2030-05-17T14%3A30%3A00%2B02%3A00"}, appliance.calls)
}

func TestAnExportThatFailsOnTheWayDoesNotPassForWhole(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the disk went away")} {
		server := httptest.NewServer(newServer(&fakeAppliance{err: failure}, operatorToken))
		defer server.Close()
		client, err := api.NewClient(server.URL, operatorToken, nil)
		require.NoError(t, err)
		body, err := client.Export(t.Context(), api.Range{Camera: "door"}, api.PlainExport)
		require.NoError(t, err)
		data, err := io.ReadAll(body)
		assert.Equal(t, "video", string(data))
		assert.Equal(t, failure != nil, err != nil)
		require.NoError(t, body.Close())
	}
}
