package api

import (
	"context"
	"io"
	"net/http"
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
	return callOnRange[Timeline](ctx, c, http.MethodGet, r, "recordings", r.Camera, "timeline")
}

// Export streams a range as MP4. If the export fails on the way, so does reading it.
func (c *Client) Export(ctx context.Context, r Range, style string) (io.ReadCloser, error) {
	query := r.Query()
	query.Set("style", style)
	return c.ask(ctx, http.MethodGet, query, "recordings", r.Camera, "export")
}

// DeleteRecording deletes a range.
func (c *Client) DeleteRecording(ctx context.Context, r Range) (Deletion, error) {
	return callOnRange[Deletion](ctx, c, http.MethodDelete, r, "recordings", r.Camera)
}
