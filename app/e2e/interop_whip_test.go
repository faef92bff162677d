//go:build interop

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestInteropTheLibraryOfOBSPublishesByWHIP(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	plugIn(t, "lan0", venueAddress+"/24")
	a := startAppliance(t, "--host", "")
	a.waitForWorker("appliance")
	camera := a.addCamera(api.CameraConfig{Name: "stage"})
	results := a.follow("stage")
	file := encode(t, "hall.h264", "-stream_loop 1 -i "+hall.MP4(t)+" -c copy -bsf:v h264_mp4toannexb,h264_metadata=aud=insert")
	modules := "NODE_PATH=" + filepath.Join(os.Getenv("MOBILESTORM_CACHE"), "interop", "node_modules")
	require.Zero(t, start(t, []string{modules}, "node", "testdata/whip.cjs", a.url+"/whip/stage", keyIn(t, camera.WHIPURL), file).wait())
	a.waitForCamera("stage", api.CameraWaiting)
	waitFor(t, "a result for every frame", func() bool { return len(results.all()) == 2*hall.Frames() })
	results.requireWhole(hall)
}

func TestInteropFFmpegPublishesByWHIP(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	a := startAppliance(t)
	camera := a.addCamera(api.CameraConfig{Name: "stage", Sound: new(true)})
	results := a.follow("stage")
	// As OBS does, it sends the key as a Bearer token, and ends its session with DELETE.
	publisher := start(t, nil, "ffmpeg", strings.Fields("-v warning -nostdin -re -stream_loop 2 -i "+hall.MP4(t)+
		" -re -f lavfi -i sine=sample_rate=48000:duration=6 -c:v copy -c:a libopus -ac 2 -f whip -authorization "+
		keyIn(t, camera.WHIPURL)+" "+a.url+"/whip/stage")...)
	waitFor(t, "sound", func() bool { return a.camera("stage").SoundArriving || !publisher.running() })
	require.Zero(t, publisher.wait())
	require.NotEmpty(t, a.waitForCamera("stage", api.CameraWaiting).Signal.LastError)
	waitFor(t, "most of the frames", func() bool { return len(results.all()) >= 2*hall.Frames() })
	require.Len(t, results.all()[hall.FPS].Faces, hall.Faces)
}
