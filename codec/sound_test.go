package codec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSoundFollowsItsPicturesOntoTheTimeline(t *testing.T) {
	var timeline Timeline
	const lead = 30 * time.Millisecond
	arrived := time.Now()
	for _, cameraTime := range []time.Duration{time.Hour, time.Minute} {
		_, placed := timeline.PlaceSound(Sound{PTS: cameraTime})
		require.False(t, placed, "it came before its connection's first picture")

		unit := timeline.Place(AccessUnit{PTS: cameraTime, DTS: cameraTime, Key: true}, arrived)
		sound, placed := timeline.PlaceSound(Sound{PTS: cameraTime + lead})
		require.True(t, placed)
		require.Equal(t, unit.PTS+lead, sound.PTS)

		_, placed = timeline.PlaceSound(Sound{PTS: cameraTime + time.Minute})
		require.False(t, placed, "its clock has parted from theirs")
		timeline.Break()
		arrived = arrived.Add(3 * time.Second)
	}
}
