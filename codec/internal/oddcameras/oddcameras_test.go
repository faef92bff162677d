package oddcameras

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEveryFaultOverEveryProtocol(t *testing.T) {
	clip := cameratest.Encode(t, codec.H264, "-slices", "3", "-b:v", "300k")
	faults := parameterSetFaults(t, clip)
	maps.Copy(faults, packingFaults(clip))
	maps.Copy(faults, numberingFaults(clip))
	maps.Copy(faults, encodingFaults(t))
	for protocolName, p := range protocols {
		t.Run(protocolName, func(t *testing.T) {
			t.Parallel()
			for name, f := range faults {
				if f.only == nil || f.only(p) {
					t.Run(name, func(t *testing.T) { f.check(t, p) })
				}
			}
		})
	}
}

func (f fault) check(t *testing.T, p protocol) {
	var lost atomic.Int32
	var recording *cameratest.Recording
	connected := p.send(t, f, func(stream codec.Stream) {
		recording = cameratest.Record(t, func(ctx context.Context, deliver func(codec.AccessUnit)) error {
			return stream(codec.WithMonitor(ctx, func(seen codec.Reception) bool {
				lost.Add(int32(seen.Lost))
				return false
			}), deliver)
		})
	})
	got := recording.Await(len(f.want))[:len(f.want)]
	require.Equal(t, cameratest.Keys(f.want), cameratest.Keys(got))
	for _, key := range cameratest.Keys(got) {
		assert.Equal(t, f.want[key].Format, got[key].Format, "unit %d", key)
	}
	assert.Equal(t, pictures(t, f.want), pictures(t, got))
	lastKey := slices.Max(cameratest.Keys(got))
	assert.Equal(t, pictures(t, f.want[lastKey:]), pictures(t, got[lastKey:]), "a GOP decodes by itself")
	requireOneTimeline(t, f.want, got)
	assert.Eventually(t, func() bool { return int(lost.Load()) == f.lost }, cameratest.Deadline, time.Millisecond, "the loss reported")

	// The camera is now connected and silent. This is how the appliance, which watches frames, gets rid of it.
	require.True(t, connected())
	recording.Stop()
	require.ErrorIs(t, recording.Wait(), context.Canceled)
	require.Eventually(t, func() bool { return !connected() }, cameratest.Deadline, time.Millisecond, "the camera was not told")
}

// requireOneTimeline places the units as if they had come in real time.
func requireOneTimeline(t *testing.T, want, got []codec.AccessUnit) {
	var timeline codec.Timeline
	var placed []codec.AccessUnit
	for i, unit := range got {
		placed = append(placed, timeline.Place(unit, time.Time{}.Add(time.Duration(i)*cameratest.Interval)))
		require.True(t, i == 0 || placed[i].DTS > placed[i-1].DTS, "the decoding time of unit %d does not rise", i)
	}
	require.Equal(t, displayOrder(want), displayOrder(placed))
	last := len(want) - 1
	require.InDelta(t, want[last].PTS-want[0].PTS, placed[last].PTS-placed[0].PTS, float64(cameratest.Interval))
}

func displayOrder(units []codec.AccessUnit) (order []int) {
	for i := range units {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(units[a].PTS, units[b].PTS) })
	return order
}

// decoded spares FFmpeg the streams that it has seen, which are most.
var decoded sync.Map

func pictures(t *testing.T, units []codec.AccessUnit) []string {
	var stream []byte
	for _, unit := range units {
		stream = append(stream, unit.Data...)
	}
	hashes, seen := decoded.Load(string(stream))
	if !seen {
		hashes = cameratest.Hashes(t, units)
		decoded.Store(string(stream), hashes)
	}
	require.NotEmpty(t, hashes)
	return hashes.([]string)
}
