package appliance

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const demoCamera = "demo"

type declaration struct {
	cluster string
	record  cameraRecord
}

// declareCameras makes the store agree with the configuration file and the command line. A camera that
// stays keeps its keys, so links that were handed out still work. Nothing changes unless all are valid.
func (a *Appliance) declareCameras(ctx context.Context) error {
	declared, err := a.readDeclarations()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout+zooKeeperTimeout)
	defer cancel()
	for _, cluster := range a.view().Clusters {
		for _, topology := range cluster.Topologies {
			stillDeclared := slices.ContainsFunc(declared, func(d declaration) bool {
				return d.record.Config.Name == topology.Name && d.cluster == cluster.ID
			})
			if !a.declaredHere(topology) || stillDeclared {
				continue
			}
			if topology.Private {
				slog.Warn("a camera in privacy mode has left the configuration or its cluster, and its links stop working", "camera", topology.Name)
			}
			if err := a.directory.Stop(ctx, topology); err != nil {
				return explain(err, cameraSubject(topology.Name))
			}
		}
	}
	for _, d := range declared {
		if err := a.declare(ctx, d); err != nil {
			return explain(err, cameraSubject(d.record.Config.Name))
		}
	}
	return nil
}

func (a *Appliance) declaredHere(topology *nimbus.TopologyView) bool {
	return recordOf(topology.Submission).Declared && topology.Home == a.id
}

func (a *Appliance) readDeclarations() (declared []declaration, err error) {
	cameras := slices.Clone(a.options.Cameras)
	if a.options.Demo {
		path, err := filepath.Abs(a.path(demoFile))
		if err != nil {
			return nil, err
		}
		if err := secretfile.Save(path, assets.Demo()); err != nil {
			return nil, err
		}
		cameras = append(cameras, config.Camera{CameraConfig: api.CameraConfig{Name: demoCamera, URL: path}})
	}
	for _, camera := range cameras {
		d, err := a.checkDeclaration(camera)
		if err != nil && camera.Line > 0 {
			return nil, fmt.Errorf("the camera at line %d of the configuration file: %w", camera.Line, err)
		} else if err != nil {
			return nil, err
		}
		declared = append(declared, d)
	}
	return declared, nil
}

func (a *Appliance) checkDeclaration(camera config.Camera) (d declaration, err error) {
	d.cluster = cmp.Or(camera.Cluster, api.DefaultCluster)
	if d.record, err = newCameraRecord(camera.CameraConfig); err != nil {
		return d, err
	}
	d.record.Declared, d.record.AsDeclared = true, new(d.record.Config)
	if _, err = a.findCluster(d.cluster); err != nil {
		return d, err
	}
	existing := a.view().Topology(d.record.Config.Name)
	if existing != nil && !recordOf(existing.Submission).Declared {
		return d, fmt.Errorf("%s was added from the dashboard or the API; remove that one, or choose another name",
			cameraSubject(existing.Name))
	}
	if existing != nil && a.declaredHere(existing) {
		merged := recordOf(existing.Submission)
		if err := merged.redeclare(d.record.Config); err != nil {
			return d, err
		}
		d.record.Config = merged.Config
	}
	// One missing file of a configuration must not keep the other cameras off the air, but a mistyped
	// command line is best told at once.
	if camera.Line == 0 {
		err = d.record.checkFile()
	}
	return d, err
}

func (a *Appliance) declare(ctx context.Context, d declaration) error {
	existing := a.view().Topology(d.record.Config.Name)
	if existing == nil {
		return a.submit(ctx, d.cluster, d.record)
	}
	if existing.Home != a.id {
		return nil // Appliances may share a configuration file, and the camera is the first one's.
	}
	return a.directory.Amend(ctx, existing, func(submission *nimbus.Submission) error {
		record := recordOf(*submission)
		record.Config, record.AsDeclared = d.record.Config, d.record.AsDeclared
		return record.attach(submission)
	})
}
