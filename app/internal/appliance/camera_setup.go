package appliance

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/onvif"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// setupPatience outlasts a try of each RTSP transport, and leaves time for a preview before the dashboard gives up.
const setupPatience = 15 * time.Second

// FindCameras searches the networks that the appliance listens on.
func (a *Appliance) FindCameras(ctx context.Context) (found []api.FoundCamera, err error) {
	host, _ := netip.AddrFromSlice(a.options.Host) // Without one, it is all of them.
	devices, err := onvif.Discover(ctx, host.Unmap())
	if err != nil {
		return nil, api.Errorf(api.Conflict, "%v", err)
	}
	for _, device := range devices {
		found = append(found, api.FoundCamera{Address: device.Address, Name: device.Name, Model: device.Model})
	}
	return found, nil
}

// FindStreams asks a camera for its streams. It keeps nothing of the login.
func (a *Appliance) FindStreams(ctx context.Context, login api.CameraLogin) (found []api.FoundStream, err error) {
	ctx, cancel := context.WithTimeout(ctx, setupPatience)
	defer cancel()
	streams, err := onvif.Streams(ctx, login.Address, login.Username, login.Password)
	if err != nil {
		return nil, invalid(err)
	}
	for _, stream := range streams {
		found = append(found, api.FoundStream(stream))
	}
	return found, nil
}

// TestCamera connects to a source as a camera would, and decodes its first picture.
func (a *Appliance) TestCamera(ctx context.Context, config api.CameraConfig) (api.CameraTest, error) {
	config.Name = "test"
	record, err := newCameraRecord(config)
	if err == nil {
		err = record.checkFile()
	}
	var key codec.AccessUnit
	if err == nil {
		key, err = record.firstUnit(ctx)
	}
	if err == nil {
		err = key.Format.CheckSize()
	}
	if err != nil {
		return api.CameraTest{}, invalid(err)
	}
	test := api.CameraTest{Codec: key.Format.Codec}
	test.Width, test.Height = key.Format.UprightSize()
	if !record.private() {
		// A first picture may need later ones, as with intra-refresh, and the camera is no worse for that.
		test.Preview, _ = child.Snapshot(ctx, render.Options{Style: render.Plain}, []render.Input{{Unit: key}})
	}
	return test, nil
}

func (r cameraRecord) firstUnit(ctx context.Context) (first codec.AccessUnit, err error) {
	stream, err := r.stream()
	if stream == nil {
		return first, errors.Join(err, errors.New("give the url to test; a camera that pushes is tested by sending to it"))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, setupPatience,
		fmt.Errorf("no keyframe came in %v; set the camera's keyframe (I-frame) interval to 1 or 2 s", setupPatience))
	defer cancel()
	err = stream(ctx, func(unit codec.AccessUnit) {
		if first.Format == nil {
			first = unit
			cancel()
		}
	})
	if first.Format != nil {
		return first, nil
	}
	return first, err
}
