package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Alerts lists alerts, and manages the webhooks that they are posted to.
type Alerts interface {
	Alerts() []api.Alert
	Webhooks() []api.Webhook
	AddWebhook(url string) (api.Webhook, error)
	TestWebhook(ctx context.Context, id string) (api.Webhook, error)
	RemoveWebhook(id string) error
}

func routeAlerts(r chi.Router, alerts Alerts) {
	r.Get("/api/v1/alerts", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return alerts.Alerts(), nil
	}))
	r.Get("/api/v1/webhooks", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return alerts.Webhooks(), nil
	}))
	r.Post("/api/v1/webhooks", jsonEndpoint(http.StatusCreated, func(_ *http.Request, webhook api.NewWebhook) (any, error) {
		return alerts.AddWebhook(webhook.URL)
	}))
	r.Post("/api/v1/webhooks/{id}/test", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return alerts.TestWebhook(r.Context(), param(r, "id"))
	}))
	r.Delete("/api/v1/webhooks/{id}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, alerts.RemoveWebhook(param(r, "id"))
	}))
}
