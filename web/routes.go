package web

import (
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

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

func routeClusters(r chi.Router, clusters Clusters) {
	r.Get("/api/v1/clusters", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return clusters.Clusters(), nil
	}))
	r.Post("/api/v1/clusters", jsonEndpoint(http.StatusCreated, func(r *http.Request, request api.NewCluster) (any, error) {
		return clusters.CreateCluster(r.Context(), request)
	}))
	r.Get("/api/v1/clusters/{id}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return clusters.Cluster(param(r, "id"))
	}))
	r.Patch("/api/v1/clusters/{id}", jsonEndpoint(http.StatusOK, func(r *http.Request, change api.ClusterChange) (any, error) {
		return clusters.ChangeCluster(r.Context(), param(r, "id"), change)
	}))
	r.Delete("/api/v1/clusters/{id}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, clusters.DeleteCluster(r.Context(), param(r, "id"))
	}))
	r.Get("/api/v1/clusters/{id}/activity", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return clusters.Activity(param(r, "id"))
	}))
	r.Post("/api/v1/clusters/{id}/join-link", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return clusters.RenewJoinLink(r.Context(), param(r, "id"))
	}))
	r.Patch("/api/v1/clusters/{id}/nodes/{node}", jsonEndpoint(http.StatusOK, func(r *http.Request, change api.NodeChange) (any, error) {
		return clusters.ChangeNode(r.Context(), param(r, "id"), param(r, "node"), change)
	}))
	r.Delete("/api/v1/clusters/{id}/nodes/{node}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, clusters.RemoveNode(r.Context(), param(r, "id"), param(r, "node"))
	}))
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
	r.Get("/api/v1/cameras/{name}/results", streamResults(cameras))
}

// jsonEndpoint is an endpoint whose request has a body.
func jsonEndpoint[T any](status int, handle func(*http.Request, T) (any, error)) http.HandlerFunc {
	return endpoint(status, func(r *http.Request) (any, error) {
		body, err := readJSON[T](r)
		if err != nil {
			return nil, err
		}
		return handle(r, body)
	})
}

// stalledReaderTimeout frees the connection of a client that has stopped reading.
const stalledReaderTimeout = 30 * time.Second

func streamResults(cameras Cameras) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		lines, err := cameras.Results(r.Context(), param(r, "name"))
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/x-ndjson")
		reply := http.NewResponseController(w)
		if reply.Flush() != nil || r.Method == http.MethodHead {
			return
		}
		for line := range lines {
			if sendLine(w, reply, line) != nil {
				return
			}
		}
	}
}

func sendLine(w http.ResponseWriter, reply *http.ResponseController, line []byte) error {
	if err := reply.SetWriteDeadline(time.Now().Add(stalledReaderTimeout)); err != nil {
		return err
	}
	if _, err := w.Write(line); err != nil {
		return err
	}
	if err := reply.Flush(); err != nil {
		return err
	}
	// HTTP/2 resets a stream at its deadline even while it is idle, as it is when a camera is away.
	return reply.SetWriteDeadline(time.Time{})
}
