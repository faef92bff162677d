// Package web is the appliance's HTTP front: the API, sign-in, WHIP, WHEP and the pages.
package web

import (
	"context"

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
