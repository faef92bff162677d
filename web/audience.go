package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Audience manages zones, figures and events.
type Audience interface {
	SetZones(ctx context.Context, camera string, zones []audience.Zone) (api.Camera, error)
	Audience(r api.Range) (audience.Report, error)
	Events() ([]audience.Event, error)
	CreateEvent(plan audience.Plan) (audience.Event, error)
	ChangeEvent(id string, plan audience.Plan) (audience.Event, error)
	DeleteEvent(ctx context.Context, id string) (api.EventDeletion, error)
	Report(id string) (audience.Report, error)
}

func routeAudience(r chi.Router, figures Audience) {
	r.Put("/api/v1/cameras/{name}/zones", jsonEndpoint(http.StatusOK, func(r *http.Request, body api.Zones) (any, error) {
		if body.Zones == nil {
			return nil, api.Errorf(api.Invalid, `give "zones", a list; an empty one removes them all`)
		}
		return figures.SetZones(r.Context(), param(r, "name"), body.Zones)
	}))
	r.Get("/api/v1/audience", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		what, err := api.ParseRange("", r.URL.RawQuery)
		if err != nil {
			return nil, err
		}
		return figures.Audience(what)
	}))
	r.Get("/api/v1/events", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return figures.Events()
	}))
	r.Post("/api/v1/events", jsonEndpoint(http.StatusCreated, func(_ *http.Request, plan audience.Plan) (any, error) {
		return figures.CreateEvent(plan)
	}))
	r.Patch("/api/v1/events/{id}", jsonEndpoint(http.StatusOK, func(r *http.Request, plan audience.Plan) (any, error) {
		return figures.ChangeEvent(param(r, "id"), plan)
	}))
	r.Delete("/api/v1/events/{id}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return figures.DeleteEvent(r.Context(), param(r, "id"))
	}))
	r.Get("/api/v1/events/{id}/report", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return figures.Report(param(r, "id"))
	}))
	r.Get("/api/v1/events/{id}/report.csv", func(w http.ResponseWriter, r *http.Request) {
		report, err := figures.Report(param(r, "id"))
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		offerAsFile(w, report.Event.Name+".csv")
		_ = report.WriteCSV(w) // A client that has gone cannot be told.
	})
}
