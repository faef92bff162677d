package api

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// Recorder describes the appliance's recorder.
func (c *Client) Recorder(ctx context.Context) (Recorder, error) {
	return call[Recorder](ctx, c, http.MethodGet, nil, "recorder")
}

// ChangeRecorder sets the retention.
func (c *Client) ChangeRecorder(ctx context.Context, change RecorderChange) (Recorder, error) {
	return call[Recorder](ctx, c, http.MethodPatch, change, "recorder")
}

// ForgetDisk gives up a disk that will not come back, with its recordings.
func (c *Client) ForgetDisk(ctx context.Context, id string) error {
	return c.delete(ctx, "recorder", "disks", id)
}

// Timeline says what was recorded in a range.
func (c *Client) Timeline(ctx context.Context, r Range) (Timeline, error) {
	body, err := c.ask(ctx, http.MethodGet, r.Query(), "recordings", r.Camera, "timeline")
	if err != nil {
		return Timeline{}, err
	}
	return decoded[Timeline](c, body)
}

// Export streams a range as MP4. If the export fails on the way, so does reading it.
func (c *Client) Export(ctx context.Context, r Range, style string) (io.ReadCloser, error) {
	query := r.Query()
	query.Set("style", style)
	return c.ask(ctx, http.MethodGet, query, "recordings", r.Camera, "export")
}

// DeleteRecording deletes a range.
func (c *Client) DeleteRecording(ctx context.Context, r Range) (Deletion, error) {
	body, err := c.ask(ctx, http.MethodDelete, r.Query(), "recordings", r.Camera)
	if err != nil {
		return Deletion{}, err
	}
	return decoded[Deletion](c, body)
}

// ask is send for a request that has a query.
func (c *Client) ask(ctx context.Context, method string, query url.Values, path ...string) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, method, nil, path)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	return c.do(c.transport, request)
}
