package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Cameras manages cameras, whose names are unique across clusters.
type Cameras interface {
	Cameras() []api.Camera
	Camera(name string) (api.Camera, error)
	AddCamera(ctx context.Context, cluster string, config api.CameraConfig) (api.Camera, error)
	ChangeCamera(ctx context.Context, name string, change api.CameraChange) (api.Camera, error)
	// RenewKey also cuts off whoever is connected with the old key.
	RenewKey(ctx context.Context, name string, key api.Key) (api.Camera, error)
	RemoveCamera(ctx context.Context, name string) error
	// Results yields a JSON line, newline included, for each frame from now on. The channel closes
	// when ctx ends, the camera goes away or the reader falls far behind.
	Results(ctx context.Context, name string) (<-chan []byte, error)
}

func routeCameras(r chi.Router, cameras Cameras) {
	r.Post("/api/v1/clusters/{id}/cameras", jsonEndpoint(http.StatusCreated, func(r *http.Request, config api.CameraConfig) (any, error) {
		return cameras.AddCamera(r.Context(), param(r, "id"), config)
	}))
	r.Get("/api/v1/cameras", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return cameras.Cameras(), nil
	}))
	r.Get("/api/v1/cameras/{name}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return cameras.Camera(param(r, "name"))
	}))
	r.Patch("/api/v1/cameras/{name}", jsonEndpoint(http.StatusOK, func(r *http.Request, change api.CameraChange) (any, error) {
		return cameras.ChangeCamera(r.Context(), param(r, "name"), change)
	}))
	r.Delete("/api/v1/cameras/{name}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, cameras.RemoveCamera(r.Context(), param(r, "name"))
	}))
	r.Post("/api/v1/cameras/{name}/keys/{key}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		key := api.Key(param(r, "key"))
		if key != api.PublishKey && key != api.ViewerKey {
			return nil, api.Errorf(api.NotFound, "a camera has no %q key; its keys are %s and %s", key, api.PublishKey, api.ViewerKey)
		}
		return cameras.RenewKey(r.Context(), param(r, "name"), key)
	}))
	r.Get("/api/v1/cameras/{name}/results", fallible(func(w http.ResponseWriter, r *http.Request) error {
		return streamResults(w, r, cameras)
	}))
}

func streamResults(w http.ResponseWriter, r *http.Request, cameras Cameras) error {
	lines, err := cameras.Results(r.Context(), param(r, "name"))
	if err != nil {
		return err
	}
	out, wanted := startFeed(w, r, jsonLinesType)
	if !wanted {
		return nil
	}
	for line := range lines {
		if _, err := out.Write(line); err != nil {
			break
		}
	}
	return nil
}
