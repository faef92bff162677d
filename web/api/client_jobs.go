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
	request.Header.Set("Content-Type", "application/octet-stream")
	return upload[Job](c, request, recording, size)
}

// upload sends a large body, and waits for as long as the appliance takes to check it.
func upload[Reply any](c *Client, request *http.Request, content io.Reader, size int64) (Reply, error) {
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(content), nil, size
	request.Header.Set("Expect", "100-continue") // Most refusals then come before the upload.
	transport := c.transport.Clone()
	transport.ResponseHeaderTimeout, transport.ExpectContinueTimeout, transport.DisableKeepAlives = 0, connectTimeout, true
	body, err := c.do(transport, request)
	if err != nil {
		return *new(Reply), err
	}
	return decoded[Reply](c, body)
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
