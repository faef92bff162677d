package web

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Jobs manages batch jobs.
type Jobs interface {
	SubmitJob(ctx context.Context, cluster string, request api.NewJob, recording io.Reader) (api.Job, error)
	Jobs() []api.Job
	Job(id string) (api.Job, error)
	CancelJob(id string) (api.Job, error)
	RemoveJob(id string) error
	JobResults(id string) (io.ReadSeekCloser, error)
}

func routeJobs(r chi.Router, jobs Jobs) {
	r.Post("/api/v1/clusters/{id}/jobs", submitJob(jobs))
	r.Get("/api/v1/jobs", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return jobs.Jobs(), nil
	}))
	r.Get("/api/v1/jobs/{job}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return jobs.Job(param(r, "job"))
	}))
	r.Post("/api/v1/jobs/{job}/cancel", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return jobs.CancelJob(param(r, "job"))
	}))
	r.Delete("/api/v1/jobs/{job}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, jobs.RemoveJob(param(r, "job"))
	}))
	r.Get("/api/v1/jobs/{job}/results", func(w http.ResponseWriter, r *http.Request) {
		if err := serveJobResults(w, r, jobs); err != nil {
			writeError(w, err)
		}
	})
}

func submitJob(jobs Jobs) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recording := upload{r.Body, http.NewResponseController(w)}
		job, err := acceptJob(r, jobs, recording)
		if err == nil {
			writeJSON(w, http.StatusCreated, job)
			return
		}
		// Over HTTP/1 a browser reads no reply until it has sent everything, and would report a dead connection.
		stillSending := r.ProtoMajor == 1 && r.ContentLength <= api.MaxRecording && recording.connection.EnableFullDuplex() == nil
		writeError(w, err)
		if stillSending && recording.connection.Flush() == nil {
			_, _ = io.CopyN(io.Discard, recording, api.MaxRecording) // Other clients hang up on seeing the refusal.
		}
	}
}

func acceptJob(r *http.Request, jobs Jobs, recording io.Reader) (api.Job, error) {
	request, err := api.ParseNewJob(r.URL.RawQuery)
	switch {
	case err != nil:
		return api.Job{}, err
	case r.ContentLength > api.MaxRecording:
		return api.Job{}, refuse(http.StatusRequestEntityTooLarge, api.Invalid, "the recording is over the limit of %d GiB", api.MaxRecording>>30)
	case strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/"):
		return api.Job{}, refuse(http.StatusUnsupportedMediaType, api.Invalid, `send the file itself as the body, as "curl -X POST -T FILE" does`)
	}
	return jobs.SubmitJob(r.Context(), param(r, "id"), request, recording)
}

// upload is a body that may take any time, as long as it keeps coming.
type upload struct {
	body       io.Reader
	connection *http.ResponseController
}

func (u upload) Read(buffer []byte) (int, error) {
	// These fail only on a closed connection, which the read reports.
	_ = u.connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	n, err := u.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, api.Errorf(api.Invalid, "the upload was cut short; send it again")
	}
	_ = u.connection.SetReadDeadline(time.Time{})
	return n, err
}

func serveJobResults(w http.ResponseWriter, r *http.Request, jobs Jobs) error {
	job, err := jobs.Job(param(r, "job"))
	if err != nil {
		return err
	}
	results, err := jobs.JobResults(job.ID)
	if err != nil {
		return err
	}
	defer results.Close() //nolint:errcheck // It was only read.
	name := strings.TrimSuffix(job.Name, path.Ext(job.Name)) + ".jsonl"
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	http.ServeContent(w, r, "", job.Finished, results)
	return nil
}
