package appliance

import (
	"context"
	"fmt"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// maxCameras is for each cluster.
const maxCameras = 500

func cameraSubject(name string) string { return fmt.Sprintf("a camera named %q", name) }

func (a *Appliance) findCamera(name string) (*nimbus.TopologyView, error) {
	if topology := a.view().Topology(canonical(name)); topology != nil {
		return topology, nil
	}
	return nil, api.Errorf(api.NotFound, "there is no camera named %q", name)
}

// Cameras lists the cameras of every cluster.
func (a *Appliance) Cameras() (cameras []api.Camera) {
	for _, cluster := range a.view().Clusters {
		trusted := a.trustedPoolOf(cluster)
		for _, topology := range cluster.Topologies {
			cameras = append(cameras, a.describeCamera(topology, trusted))
		}
	}
	return cameras
}

// Camera describes one camera.
func (a *Appliance) Camera(name string) (api.Camera, error) {
	topology, err := a.findCamera(name)
	if err != nil {
		return api.Camera{}, err
	}
	cluster, err := a.findCluster(topology.Cluster)
	if err != nil {
		return api.Camera{}, err
	}
	return a.describeCamera(topology, a.trustedPoolOf(cluster)), nil
}

// AddCamera submits a camera's topology, with this appliance as its home.
func (a *Appliance) AddCamera(ctx context.Context, cluster string, config api.CameraConfig) (api.Camera, error) {
	record, err := newCameraRecord(config)
	if err == nil {
		err = record.checkFile()
	}
	if err != nil {
		return api.Camera{}, invalid(err)
	}
	name := record.Config.Name
	if err := a.commit(ctx, cameraSubject(name), func(ctx context.Context) error { return a.submit(ctx, cluster, record) }); err != nil {
		return api.Camera{}, err
	}
	return a.Camera(name)
}

func (a *Appliance) submit(ctx context.Context, id string, record cameraRecord) error {
	cluster, err := a.findCluster(id)
	if err != nil {
		return err
	}
	if len(cluster.Topologies) >= maxCameras {
		return api.Errorf(api.Conflict, "a cluster may have at most %d cameras; remove one first", maxCameras)
	}
	submission := nimbus.Submission{Home: a.id, Site: a.self().Site}
	if err := record.attach(&submission); err != nil {
		return err
	}
	return a.directory.Submit(ctx, id, submission)
}

// ChangeCamera changes a camera's settings, or pauses or resumes its topology.
func (a *Appliance) ChangeCamera(ctx context.Context, name string, change api.CameraChange) (api.Camera, error) {
	return a.amendCamera(ctx, name, func(submission *nimbus.Submission) error {
		setIfGiven(&submission.Paused, change.Paused)
		record := recordOf(*submission)
		if err := record.change(change); err != nil {
			return invalid(err)
		}
		return record.attach(submission)
	})
}

// RenewKey revokes one of a camera's keys.
func (a *Appliance) RenewKey(ctx context.Context, name string, key api.Key) (api.Camera, error) {
	return a.amendCamera(ctx, name, func(submission *nimbus.Submission) error {
		record := recordOf(*submission)
		if key == api.PublishKey {
			record.PublishKey = trust.NewToken()
		} else {
			record.ViewerKey = trust.NewToken()
		}
		return record.attach(submission)
	})
}

func (a *Appliance) amendCamera(ctx context.Context, name string, edit func(*nimbus.Submission) error) (api.Camera, error) {
	topology, err := a.findCamera(name)
	if err == nil {
		err = a.commit(ctx, cameraSubject(name), func(ctx context.Context) error { return a.directory.Amend(ctx, topology, edit) })
	}
	if err != nil {
		return api.Camera{}, err
	}
	return a.Camera(name)
}

// RemoveCamera stops a camera's topology and forgets the camera.
func (a *Appliance) RemoveCamera(ctx context.Context, name string) error {
	topology, err := a.findCamera(name)
	if err != nil {
		return err
	}
	return a.commit(ctx, cameraSubject(name), func(ctx context.Context) error { return a.directory.Stop(ctx, topology) })
}

// Results follows a camera's results.
func (a *Appliance) Results(ctx context.Context, name string) (<-chan []byte, error) {
	topology, err := a.findCamera(name)
	if err != nil {
		return nil, err
	}
	running, here := a.cameras.all()[topology.Name]
	if !here {
		return nil, api.Errorf(api.Conflict, "%s", a.whereIs(topology))
	}
	return running.Results(ctx), nil
}

func (a *Appliance) whereIs(topology *nimbus.TopologyView) string {
	if home, alive := a.view().Appliance(topology.Placement.Home); alive {
		return fmt.Sprintf("%q lives on the appliance at https://%s", topology.Name, home.Address)
	}
	return fmt.Sprintf("the appliance that %q lives on is not running; start it, or remove the camera and add it here", topology.Name)
}
