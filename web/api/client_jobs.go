package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// SubmitJob uploads a recording of the given size, which is negative if it is not known, and starts a job on it.
func (c *Client) SubmitJob(ctx context.Context, cluster string, job NewJob, recording io.Reader, size int64) (Job, error) {
	request, err := c.newRequest(ctx, http.MethodPost, nil, []string{"clusters", cluster, "jobs"})
	if err != nil {
		return Job{}, err
	}
	request.URL.RawQuery = job.Query().Encode()
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(recording), nil, size
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Expect", "100-continue") // Most refusals then come before the upload.

	// The appliance reads the whole recording before it answers, which may take any time.
	transport := c.transport.Clone()
	transport.ResponseHeaderTimeout, transport.ExpectContinueTimeout, transport.DisableKeepAlives = 0, connectTimeout, true
	body, err := c.do(transport, request)
	if err != nil {
		return Job{}, err
	}
	return decoded[Job](c, body)
}

// Jobs lists the appliance's jobs, oldest first.
func (c *Client) Jobs(ctx context.Context) ([]Job, error) {
	return call[[]Job](ctx, c, http.MethodGet, nil, "jobs")
}

// Job describes one job.
func (c *Client) Job(ctx context.Context, id string) (Job, error) {
	return call[Job](ctx, c, http.MethodGet, nil, "jobs", id)
}

// CancelJob stops a job that is running.
func (c *Client) CancelJob(ctx context.Context, id string) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, nil, "jobs", id, "cancel")
}

// RemoveJob deletes a job with its results.
func (c *Client) RemoveJob(ctx context.Context, id string) error {
	return c.delete(ctx, "jobs", id)
}

// JobResults streams the JSON lines of a job that is done, from the given byte on.
func (c *Client) JobResults(ctx context.Context, id string, from int64) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, http.MethodGet, nil, []string{"jobs", id, "results"})
	if err != nil {
		return nil, err
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	return c.do(c.transport, request)
}
