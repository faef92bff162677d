package web

import (
	"context"
	"io"
	"net/http"
	"path"
	"strings"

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
	r.Post("/api/v1/clusters/{id}/jobs", uploadEndpoint(api.MaxRecording, func(r *http.Request) (any, error) {
		return acceptJob(r, jobs)
	}))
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
	r.Get("/api/v1/jobs/{job}/results", fallible(func(w http.ResponseWriter, r *http.Request) error {
		return serveJobResults(w, r, jobs)
	}))
}

func acceptJob(r *http.Request, jobs Jobs) (api.Job, error) {
	request, err := api.ParseNewJob(r.URL.RawQuery)
	if err != nil {
		return api.Job{}, err
	}
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") {
		return api.Job{}, refuse(http.StatusUnsupportedMediaType, api.Invalid, `send the file itself as the body, as "curl -X POST -T FILE" does`)
	}
	return jobs.SubmitJob(r.Context(), param(r, "id"), request, r.Body)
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
	defer results.Close()
	name := strings.TrimSuffix(job.Name, path.Ext(job.Name)) + ".jsonl"
	w.Header().Set("Content-Type", jsonLinesType)
	offerAsFile(w, name)
	http.ServeContent(w, r, "", job.Finished, results)
	return nil
}
