package rtsp

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type camera = cameratest.RTSPCamera

// playing gives a camera an H.264 clip to send.
func playing(clip []codec.AccessUnit, c *camera) *camera {
	c.SDP, c.Packets = cameratest.UntidySDP("H264", ""), cameratest.Packetise(clip, cameratest.NALUnits)
	return c
}
