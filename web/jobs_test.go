package web

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"POST /api/v1/clusters/{id}/jobs": {writers, "video", 201, "submit 5 bytes to hall"},
	"GET /api/v1/jobs":                {readers, "", 200, "jobs"},
	"GET /api/v1/jobs/{job}":          {readers, "", 200, "job j1"},
	"POST /api/v1/jobs/{job}/cancel":  {writers, "", 200, "cancel job j1"},
	"DELETE /api/v1/jobs/{job}":       {writers, "", 204, "remove job j1"},
	"GET /api/v1/jobs/{job}/results":  {readers, "", 200, "job j1, results of j1"},
})

const submit = "POST /api/v1/clusters/hall/jobs"

// SubmitJob names the job after the whole request. If the appliance has an err, it reads one byte and refuses.
func (f *fakeAppliance) SubmitJob(_ context.Context, cluster string, request api.NewJob, recording io.Reader) (api.Job, error) {
	if f.err != nil {
		recording = io.LimitReader(recording, 1)
	}
	size, err := io.Copy(io.Discard, recording)
	if err != nil {
		return api.Job{}, err
	}
	return api.Job{Name: request.Query().Encode()}, f.record("submit %d bytes to %s", size, cluster)
}

func (f *fakeAppliance) Jobs() []api.Job {
	_ = f.record("jobs")
	return nil
}

func (f *fakeAppliance) Job(id string) (api.Job, error) {
	return api.Job{ID: id, Name: `入口 "1".mp4`}, f.record("job %s", id)
}

func (f *fakeAppliance) CancelJob(id string) (api.Job, error) {
	return api.Job{}, f.record("cancel job %s", id)
}

func (f *fakeAppliance) RemoveJob(id string) error { return f.record("remove job %s", id) }

func (f *fakeAppliance) JobResults(id string) (io.ReadSeekCloser, error) {
	return struct {
		io.ReadSeeker
		io.Closer
	}{strings.NewReader("first\nsecond\n"), http.NoBody}, f.record("results of %s", id)
}

func clientOf(t *testing.T, appliance Appliance) *api.Client {
	server := httptest.NewServer(newServer(appliance, operatorToken))
	t.Cleanup(server.Close)
	client, err := api.NewClient(server.URL, operatorToken, nil)
	require.NoError(t, err)
	return client
}

func TestAJobAndItsResultsThroughTheClient(t *testing.T) {
	appliance := &fakeAppliance{}
	client := clientOf(t, appliance)
	request := api.NewJob{
		Camera: api.CameraConfig{Name: "a&b; 50%.mp4", Mode: "static", MinFace: 0.07, Lookahead: new(0.0), Attributes: new(false)},
		Within: 90 * time.Second, TrustedOnly: true,
	}
	for _, size := range []int64{5, -1} {
		job, err := client.SubmitJob(t.Context(), "hall", request, strings.NewReader("video"), size)
		require.NoError(t, err)
		assert.Equal(t, "attributes=false&deadline=1m30s&lookahead=0&min_face=0.07&mode=static&name=a%26b%3B+50%25.mp4&trusted_only=true", job.Name)
	}
	assert.Equal(t, []string{"submit 5 bytes to hall", "submit 5 bytes to hall"}, appliance.calls)

	rest, err := client.JobResults(t.Context(), "j1", int64(len("first\n")))
	require.NoError(t, err)
	text, err := io.ReadAll(rest)
	require.NoError(t, err)
	assert.Equal(t, "second\n", string(text))
	assert.Equal(t, "attachment; filename*=utf-8''%E5%85%A5%E5%8F%A3%20%221%22.jsonl",
		send(newServer(appliance, operatorToken), "GET /api/v1/jobs/j1/results", "", asOperator).Header().Get("Content-Disposition"))
}

func TestABadJobIsRefusedUnread(t *testing.T) {
	for query, message := range map[string]string{
		"trusted=true":                     `"trusted" is none of name,`,
		"trusted_only":                     "must be true or false",
		"trusted_only=1&trusted_only=0":    "more than once",
		"name=50%&trusted_only=true":       "percent-encode",
		"name=talk.mp4;trusted_only=false": "percent-encode",
		"deadline=10":                      "such as 90s",
		"deadline=-1m":                     "such as 90s",
		"min_face=NaN":                     "must be a number",
	} {
		appliance := &fakeAppliance{}
		assert.Contains(t, refusalIn(t, send(newServer(appliance, operatorToken), submit+"?"+query, "video", asOperator)).Message, message)
		assert.Empty(t, appliance.calls, query)
	}
	s := newServer(&fakeAppliance{}, operatorToken)
	assert.Equal(t, 413, send(s, submit, "", asOperator, func(r *http.Request) { r.ContentLength = api.MaxRecording + 1 }).Code)
	assert.Equal(t, 415, send(s, submit, "", asOperator, header("Content-Type", "multipart/form-data; boundary=x")).Code)
}

func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	appliance := &fakeAppliance{err: api.Errorf(api.Invalid, "no room")}
	recording := strings.Repeat("x", 32<<20)
	_, err := clientOf(t, appliance).SubmitJob(t.Context(), "hall", api.NewJob{}, strings.NewReader(recording), -1)
	assert.Equal(t, appliance.err, err)

	// A browser sends all of it first.
	server := httptest.NewServer(newServer(appliance, operatorToken))
	defer server.Close()
	request := httptest.NewRequest(http.MethodPost, server.URL+"/api/v1/clusters/hall/jobs", strings.NewReader(recording))
	asOperator(request)
	browser, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer func() { assert.NoError(t, browser.Close()) }()
	require.NoError(t, request.Write(browser))
	reply, err := http.ReadResponse(bufio.NewReader(browser), request)
	require.NoError(t, err)
	assert.Equal(t, http.StatusBadRequest, reply.StatusCode)
	assert.NoError(t, reply.Body.Close())
}

func TestAnUploadMayBeSlowButMayNotStop(t *testing.T) {
	const size = 10
	for sent, want := range map[int]string{size: "201 Created", size - 1: "cut short"} {
		synctest.Test(t, func(t *testing.T) {
			client := dial(t, &fakeAppliance{}, submit, size)
			for range sent {
				time.Sleep(bodyTimeout - time.Second)
				_, err := client.Write([]byte("x"))
				require.NoError(t, err)
			}
			reply := make([]byte, 4096)
			_, err := client.Read(reply)
			require.NoError(t, err)
			assert.Contains(t, string(reply), want)
			require.NoError(t, client.Close())
		})
	}
}
