package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// CameraSetup helps the operator to a camera that works, before it is added.
type CameraSetup interface {
	FindCameras(ctx context.Context) ([]api.FoundCamera, error)
	FindStreams(ctx context.Context, login api.CameraLogin) ([]api.FoundStream, error)
	TestCamera(ctx context.Context, config api.CameraConfig) (api.CameraTest, error)
}

// routeCameraSetup uses POST throughout: these contact other machines, which no other origin may make them do.
func routeCameraSetup(r chi.Router, setup CameraSetup) {
	r.Post("/api/v1/onvif/cameras", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return setup.FindCameras(r.Context())
	}))
	r.Post("/api/v1/onvif/streams", jsonEndpoint(http.StatusOK, func(r *http.Request, login api.CameraLogin) (any, error) {
		return setup.FindStreams(r.Context(), login)
	}))
	r.Post("/api/v1/camera-tests", jsonEndpoint(http.StatusOK, func(r *http.Request, config api.CameraConfig) (any, error) {
		return setup.TestCamera(r.Context(), config)
	}))
}
