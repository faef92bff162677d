package rtpvideo

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestAMonitorHearsOfLossAndRefreshes(t *testing.T) {
	packets := cameratest.Packetise(cameratest.Encode(t, codec.H264, "-intra-refresh", "1"), packed(codec.H264))
	lost := cameratest.PacketsOf(packets, 5)[0]
	packets = slices.Delete(packets, lost, lost+2)
	feed := NewFeed(h264Track)
	for _, packet := range packets {
		feed.Push(packet)
	}
	feed.End(io.EOF)

	var sum codec.Reception
	ctx := codec.WithMonitor(t.Context(), func(r codec.Reception) bool {
		sum.Packets, sum.Lost, sum.Refreshes = sum.Packets+r.Packets, sum.Lost+r.Lost, sum.Refreshes+r.Refreshes
		return false
	})
	require.ErrorIs(t, feed.Stream(ctx, func(codec.AccessUnit) {}), io.EOF)
	assert.Equal(t, codec.Reception{Packets: len(packets), Lost: 2, Refreshes: 2}, sum)
}

func TestAFeedWithNoKeyframesRestartsAtItsNextRefresh(t *testing.T) {
	clip := cameratest.Encode(t, codec.H264, "-intra-refresh", "1")
	var got []codec.AccessUnit
	assembler := newAssembler(h264Track, func(unit codec.AccessUnit) { got = append(got, unit) })
	packets := cameratest.Packetise(clip, packed(codec.H264))
	for i, packet := range packets {
		assembler.restart = assembler.restart || i == cameratest.PacketsOf(packets, 4)[0]
		assembler.add(arrival{Packet: packet})
	}
	want := cameratest.Hashes(t, clip)
	require.Equal(t, []int{0, cameratest.GOP}, cameratest.Keys(got))
	assert.Equal(t, want, cameratest.Hashes(t, got), "a decoder that carries on misses nothing")
	fresh := cameratest.Hashes(t, got[cameratest.GOP:])
	assert.Equal(t, want[len(want)-cameratest.GOP:], fresh[len(fresh)-cameratest.GOP:], "a new one catches up")
}
