package codec_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mobilestorm/mobilestorm/codec"
)

const frame = 40 * time.Millisecond

func frames(count int) time.Duration { return time.Duration(count) * frame }

var epoch = time.Unix(1_800_000_000, 0)

func TestTimelineBridgesWhatItCannotBelieve(t *testing.T) {
	const hour = 90000 // frames
	for name, c := range map[string]struct{ camera, arrival, want []int }{
		"a burst keeps its spacing": {[]int{7, 8, 9, 10}, []int{0, 3, 3, 3}, []int{0, 1, 2, 3}},
		"a still scene is no jump":  {[]int{0, 1, 200, 201}, []int{0, 1, 200, 201}, []int{0, 1, 200, 201}},
		"a jump by an hour":         {[]int{0, 1, hour, hour + 1}, []int{0, 1, 2, 2}, []int{0, 1, 2, 3}},
		"a restart":                 {[]int{hour, hour + 1, 0, 1}, []int{0, 1, 2, 2}, []int{0, 1, 2, 3}},
		"a stray":                   {[]int{0, 1, hour, 3}, []int{0, 1, 2, 9}, []int{0, 1, 2, 3}},
		"a repeat adds no drift":    {[]int{0, 1, 1, 3}, []int{0, 1, 2, 9}, []int{0, 1, 2, 3}},
		"a clock that stands":       {[]int{5, 5, 5, 5}, []int{0, 1, 2, 4}, []int{0, 1, 2, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			var timeline codec.Timeline
			for i, at := range c.camera {
				placed := timeline.Place(codec.AccessUnit{PTS: frames(at), DTS: frames(at)}, epoch.Add(frames(c.arrival[i])))
				assert.Equal(t, codec.AccessUnit{PTS: frames(c.want[i]), DTS: frames(c.want[i])}, placed)
			}
		})
	}
}

func TestTimelineKeepsTheLengthOfAnOutage(t *testing.T) {
	var timeline codec.Timeline
	timeline.Place(codec.AccessUnit{Key: true}, epoch)
	timeline.Break()
	// The new connection's clock would pass for the old one's.
	assert.Equal(t, time.Minute, timeline.Place(codec.AccessUnit{Key: true, PTS: frame, DTS: frame}, epoch.Add(time.Minute)).PTS)
	assert.Equal(t, time.Minute+frame, timeline.Place(codec.AccessUnit{PTS: 2 * frame, DTS: 2 * frame}, epoch.Add(time.Minute)).PTS)
}

func durations(limits ...time.Duration) *rapid.Generator[time.Duration] {
	return rapid.Custom(func(t *rapid.T) time.Duration {
		limit := int64(rapid.SampledFrom(limits).Draw(t, "limit"))
		return time.Duration(rapid.Int64Range(-limit, limit).Draw(t, "duration"))
	})
}

func TestTimelineRisesWhateverComes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var timeline codec.Timeline
		var unit codec.AccessUnit
		steps := durations(0, frame, 10*time.Second, 1000*time.Hour)
		now, lastDTS, seen := epoch, time.Duration(-1), map[time.Duration]bool{}
		for i := range rapid.IntRange(1, 200).Draw(t, "units") {
			if rapid.IntRange(0, 9).Draw(t, "break") == 9 {
				timeline.Break()
			}
			unit.DTS += steps.Draw(t, "step")
			unit.PTS, unit.Key = unit.DTS+steps.Draw(t, "lead"), rapid.Bool().Draw(t, "key")
			now = now.Add(durations(0, frame, time.Minute).Draw(t, "wait").Abs())

			placed := timeline.Place(unit, now)
			require.True(t, i > 0 || placed.DTS == 0, "starts at %v", placed.DTS)
			require.Greater(t, placed.DTS, lastDTS)
			require.GreaterOrEqual(t, placed.PTS, time.Duration(0))
			require.False(t, seen[placed.PTS], "PTS %v is used twice", placed.PTS)
			lastDTS, seen[placed.PTS] = placed.DTS, true
		}
	})
}

func TestTimelineKeepsDisplayOrder(t *testing.T) {
	// Each shape gives the display positions of a GOP in decoding order, and how far it reorders.
	type shape struct {
		positions []int
		reorder   int
	}
	shapes := []shape{{[]int{0}, 0}, {[]int{0, 1, 2, 3}, 0}, {[]int{0, 3, 1, 2}, 1}, {[]int{0, 4, 2, 1, 3, 8, 6, 5, 7}, 2}}
	type shown struct {
		position int
		pts      time.Duration
	}
	rapid.Check(t, func(t *rapid.T) {
		var timeline codec.Timeline
		var pictures []shown
		var clock time.Duration
		now := epoch
		for range rapid.IntRange(1, 20).Draw(t, "GOPs") {
			if rapid.IntRange(0, 4).Draw(t, "break") == 4 {
				timeline.Break()
			}
			clock += durations(0, 0, 5*frame, time.Hour).Draw(t, "jump")
			gop, first := rapid.SampledFrom(shapes).Draw(t, "shape"), len(pictures)
			for i, position := range gop.positions {
				decoded := i - gop.reorder
				if i > 1 && gop.reorder > 0 && rapid.IntRange(0, 5).Draw(t, "repeat") == 5 {
					decoded--
				}
				now = now.Add(durations(0, 3*frame).Draw(t, "wait").Abs())
				placed := timeline.Place(codec.AccessUnit{
					Key: i == 0, PTS: clock + frames(position), DTS: clock + frames(decoded),
				}, now)
				pictures = append(pictures, shown{first + position, placed.PTS})
			}
			clock += frames(len(gop.positions))
		}
		slices.SortFunc(pictures, func(a, b shown) int { return cmp.Compare(a.pts, b.pts) })
		for position, picture := range pictures {
			require.Equal(t, position, picture.position)
		}
	})
}
