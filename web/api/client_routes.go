package api

import (
	"context"
	"io"
	"net/http"
)

// Status describes the appliance.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, nil, "status")
}

// SignInLink makes a fresh link to the dashboard.
func (c *Client) SignInLink(ctx context.Context) (SignInLink, error) {
	return call[SignInLink](ctx, c, http.MethodPost, nil, "signin-links")
}

// Clusters lists the clusters.
func (c *Client) Clusters(ctx context.Context) ([]Cluster, error) {
	return call[[]Cluster](ctx, c, http.MethodGet, nil, "clusters")
}

// CreateCluster makes a cluster with no nodes.
func (c *Client) CreateCluster(ctx context.Context, request NewCluster) (Cluster, error) {
	return call[Cluster](ctx, c, http.MethodPost, request, "clusters")
}

// Cluster describes one cluster.
func (c *Client) Cluster(ctx context.Context, id string) (Cluster, error) {
	return call[Cluster](ctx, c, http.MethodGet, nil, "clusters", id)
}

// ChangeCluster resizes a cluster, or sets whether new nodes need approval.
func (c *Client) ChangeCluster(ctx context.Context, id string, change ClusterChange) (Cluster, error) {
	return call[Cluster](ctx, c, http.MethodPatch, change, "clusters", id)
}

// DeleteCluster removes a cluster.
func (c *Client) DeleteCluster(ctx context.Context, id string) error {
	return c.delete(ctx, "clusters", id)
}

// Activity returns a cluster's recent past.
func (c *Client) Activity(ctx context.Context, id string) (Activity, error) {
	return call[Activity](ctx, c, http.MethodGet, nil, "clusters", id, "activity")
}

// RenewJoinLink replaces a cluster's join link.
func (c *Client) RenewJoinLink(ctx context.Context, id string) (Cluster, error) {
	return call[Cluster](ctx, c, http.MethodPost, nil, "clusters", id, "join-link")
}

// Poster returns the join link to print.
func (c *Client) Poster(ctx context.Context, cluster string) (Poster, error) {
	return call[Poster](ctx, c, http.MethodGet, nil, "clusters", cluster, "poster")
}

// ChangeNode approves, trusts or pauses the node with the given id.
func (c *Client) ChangeNode(ctx context.Context, cluster, node string, change NodeChange) (Node, error) {
	return call[Node](ctx, c, http.MethodPatch, change, "clusters", cluster, "nodes", node)
}

// RemoveNode takes the node with the given id out of a cluster.
func (c *Client) RemoveNode(ctx context.Context, cluster, node string) error {
	return c.delete(ctx, "clusters", cluster, "nodes", node)
}

// AddCamera adds a camera to a cluster.
func (c *Client) AddCamera(ctx context.Context, cluster string, config CameraConfig) (Camera, error) {
	return call[Camera](ctx, c, http.MethodPost, config, "clusters", cluster, "cameras")
}

// Cameras lists the cameras of every cluster.
func (c *Client) Cameras(ctx context.Context) ([]Camera, error) {
	return call[[]Camera](ctx, c, http.MethodGet, nil, "cameras")
}

// Camera describes one camera.
func (c *Client) Camera(ctx context.Context, name string) (Camera, error) {
	return call[Camera](ctx, c, http.MethodGet, nil, "cameras", name)
}

// ChangeCamera pauses or resumes a camera's analysis.
func (c *Client) ChangeCamera(ctx context.Context, name string, change CameraChange) (Camera, error) {
	return call[Camera](ctx, c, http.MethodPatch, change, "cameras", name)
}

// RemoveCamera removes a camera.
func (c *Client) RemoveCamera(ctx context.Context, name string) error {
	return c.delete(ctx, "cameras", name)
}

// RenewKey replaces one of a camera's keys, and cuts off whoever uses the old one.
func (c *Client) RenewKey(ctx context.Context, name string, key Key) (Camera, error) {
	return call[Camera](ctx, c, http.MethodPost, nil, "cameras", name, "keys", string(key))
}

// Results streams a JSON line for each frame from now on, until ctx ends or the caller closes it.
func (c *Client) Results(ctx context.Context, name string) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, nil, "cameras", name, "results")
}
