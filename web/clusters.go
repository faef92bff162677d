package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Clusters manages clusters and their nodes.
type Clusters interface {
	Clusters() []api.Cluster
	Cluster(id string) (api.Cluster, error)
	Activity(id string) (api.Activity, error)
	CreateCluster(ctx context.Context, request api.NewCluster) (api.Cluster, error)
	ChangeCluster(ctx context.Context, id string, change api.ClusterChange) (api.Cluster, error)
	RenewJoinLink(ctx context.Context, id string) (api.Cluster, error)
	DeleteCluster(ctx context.Context, id string) error
	ChangeNode(ctx context.Context, cluster, node string, change api.NodeChange) (api.Node, error)
	RemoveNode(ctx context.Context, cluster, node string) error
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
