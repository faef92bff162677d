package ffmpeg

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

func TestRecodeSetsSizeRateAndGOP(t *testing.T) {
	source := scene.Clip{Faces: 1, Width: 160, Height: 90, FPS: 30, Seconds: 2}.MP4(t)
	units, err := Recode(source, image.Pt(200, 150), 10, 100_000)
	require.NoError(t, err)
	require.Len(t, units, 20)
	for i, unit := range units {
		require.Equal(t, i%10 == 0, unit.Key)
		require.Equal(t, time.Duration(i)*100*time.Millisecond, unit.PTS)
	}
	require.Equal(t, 150, units[0].Format.Height)
}
