package web

import (
	"context"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"POST /api/v1/onvif/cameras": {writers, "", 200, "find cameras"},
	"POST /api/v1/onvif/streams": {writers, `{"address":"door"}`, 200, "find streams of door"},
	"POST /api/v1/camera-tests":  {writers, `{"url":"rtsp://door"}`, 200, "test rtsp://door"},
})

func (f *fakeAppliance) FindCameras(context.Context) ([]api.FoundCamera, error) {
	return nil, f.record("find cameras")
}

func (f *fakeAppliance) FindStreams(_ context.Context, login api.CameraLogin) ([]api.FoundStream, error) {
	return nil, f.record("find streams of %s", login.Address)
}

func (f *fakeAppliance) TestCamera(_ context.Context, config api.CameraConfig) (api.CameraTest, error) {
	return api.CameraTest{}, f.record("test %s", config.URL)
}
