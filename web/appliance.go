// Package web is the appliance's HTTP front: the API, sign-in, WHIP, WHEP and the pages.
package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Appliance is what the web front operates. A refusal is an *api.Error.
type Appliance interface {
	Status() api.Status
	Clusters
	Cameras
	CameraSetup
	Media
	Joining
	Venue
	Jobs
	Topologies
	Recordings
	Audience
	Alerts
}

// routeAPI adds the operator's routes. docs/api.md describes each, and a test holds it to that.
func (s *Server) routeAPI(r chi.Router) {
	r.Get("/api/v1/status", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return s.config.Appliance.Status(), nil
	}))
	r.Post("/api/v1/signin-links", endpoint(http.StatusCreated, func(*http.Request) (any, error) {
		return api.SignInLink{URL: s.SignInLink()}, nil
	}))
	routeClusters(r, s.config.Appliance)
	routeCameras(r, s.config.Appliance)
	routeCameraSetup(r, s.config.Appliance)
	routeJobs(r, s.config.Appliance)
	routeRecordings(r, s.config.Appliance)
	routeTopologies(r, s.config.Appliance)
	routeAudience(r, s.config.Appliance)
	routeAlerts(r, s.config.Appliance)
	routeVenue(r, s.config.Appliance)
}
