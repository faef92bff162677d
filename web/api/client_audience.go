package api

import (
	"context"
	"net/http"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
)

// SetZones replaces a camera's zones.
func (c *Client) SetZones(ctx context.Context, camera string, zones ...audience.Zone) (Camera, error) {
	return call[Camera](ctx, c, http.MethodPut, Zones{append([]audience.Zone{}, zones...)}, "cameras", camera, "zones")
}

// Audience reports on a range of every camera. Its end is now, and its start an hour earlier, if left open.
func (c *Client) Audience(ctx context.Context, r Range) (audience.Report, error) {
	return callOnRange[audience.Report](ctx, c, http.MethodGet, r, "audience")
}

// Events lists the events, the latest first.
func (c *Client) Events(ctx context.Context) ([]audience.Event, error) {
	return call[[]audience.Event](ctx, c, http.MethodGet, nil, "events")
}

// CreateEvent makes an event.
func (c *Client) CreateEvent(ctx context.Context, plan audience.Plan) (audience.Event, error) {
	return call[audience.Event](ctx, c, http.MethodPost, plan, "events")
}

// ChangeEvent renames or moves an event.
func (c *Client) ChangeEvent(ctx context.Context, id string, plan audience.Plan) (audience.Event, error) {
	return call[audience.Event](ctx, c, http.MethodPatch, plan, "events", id)
}

// DeleteEvent deletes an event with its video and figures.
func (c *Client) DeleteEvent(ctx context.Context, id string) (EventDeletion, error) {
	return call[EventDeletion](ctx, c, http.MethodDelete, nil, "events", id)
}

// Report returns an event's report.
func (c *Client) Report(ctx context.Context, id string) (audience.Report, error) {
	return call[audience.Report](ctx, c, http.MethodGet, nil, "events", id, "report")
}

// Alerts lists the active alerts and the recent ones, the latest first.
func (c *Client) Alerts(ctx context.Context) ([]Alert, error) {
	return call[[]Alert](ctx, c, http.MethodGet, nil, "alerts")
}

// Webhooks lists where alerts are posted.
func (c *Client) Webhooks(ctx context.Context) ([]Webhook, error) {
	return call[[]Webhook](ctx, c, http.MethodGet, nil, "webhooks")
}

// AddWebhook has alerts posted to a URL.
func (c *Client) AddWebhook(ctx context.Context, url string) (Webhook, error) {
	return call[Webhook](ctx, c, http.MethodPost, NewWebhook{url}, "webhooks")
}

// TestWebhook posts a test, once. The reply's Error says if that failed.
func (c *Client) TestWebhook(ctx context.Context, id string) (Webhook, error) {
	return call[Webhook](ctx, c, http.MethodPost, nil, "webhooks", id, "test")
}

// RemoveWebhook forgets a webhook, and what it has yet to be sent.
func (c *Client) RemoveWebhook(ctx context.Context, id string) error {
	return c.delete(ctx, "webhooks", id)
}
