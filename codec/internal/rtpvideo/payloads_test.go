package rtpvideo

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestPayloadsAreSharedForAsLongAsTheirUnitLives(t *testing.T) {
	unit := cameratest.Encode(t, codec.H264)[1].Data
	assert.Same(t, &Payloads(codec.H264, unit)[0][0], &Payloads(codec.H264, unit)[0][0])
	key := unitKey{weak.Make(&unit[0]), len(unit)}
	assert.Eventually(t, func() bool {
		runtime.GC()
		_, held := packings.Load(key)
		return !held
	}, cameratest.Deadline, 10*time.Millisecond)
}
