package rtpvideo

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

var h264Track = Track{Codec: codec.H264}

func TestEveryCodecComesThrough(t *testing.T) {
	for name, options := range map[string][]string{
		codec.H264: {"-bf", "3", "-b_strategy", "0"}, codec.H265: {"-bf", "3"}, codec.VP8: nil,
	} {
		t.Run(name, func(t *testing.T) {
			sent := cameratest.Encode(t, name, options...)
			got := receive(t, Track{Codec: name}, cameratest.Packetise(sent, packed(name)))
			require.Len(t, got, len(sent))
			for i, unit := range got {
				assert.Equal(t, sent[i].PTS, unit.PTS)
				assert.Equal(t, sent[i].Key, unit.Key)
				assert.Equal(t, sent[i].Format, unit.Format)
				assert.LessOrEqual(t, unit.DTS, unit.PTS)
				assert.True(t, i == 0 || unit.DTS > got[i-1].DTS, "DTS of unit %d does not rise", i)
				if name == codec.VP8 {
					assert.Equal(t, sent[i].Data, unit.Data)
				}
			}
			if name != codec.VP8 {
				assert.False(t, slices.IsSorted(positions(got)), "the clip has no B-frames")
				assert.Equal(t, cameratest.Hashes(t, sent)[cameratest.GOP:], cameratest.Hashes(t, got[cameratest.GOP:]))
			}
		})
	}
}

func TestATrustedMarkerDeliversAtOnce(t *testing.T) {
	clip := cameratest.Encode(t, codec.H264, "-slices", "2")
	for name, c := range map[string]struct {
		track Track
		late  int
	}{
		"RTSP":   {h264Track, markersToTrust},
		"WebRTC": {Track{Codec: codec.H264, RequestKey: func() {}}, 0},
	} {
		delivered, marked := 0, 0
		assembler := newAssembler(c.track, func(codec.AccessUnit) { delivered++ })
		for _, packet := range cameratest.Packetise(clip, packed(codec.H264)) {
			assembler.add(arrival{Packet: packet})
			if packet.Marker {
				marked++
				assert.Equal(t, marked > c.late, delivered == marked, "%s, picture %d", name, marked)
			}
		}
	}
}

func TestLoss(t *testing.T) {
	for _, name := range []string{codec.H264, codec.H265, codec.VP8} {
		clip := cameratest.Encode(t, name)
		lose := func(position, which int) []*rtp.Packet {
			packets := cameratest.Packetise(clip, packed(name))
			indexes := cameratest.PacketsOf(packets, position)
			require.Greater(t, len(indexes), 1)
			index := indexes[(which+len(indexes))%len(indexes)]
			return slices.Delete(packets, index, index+1)
		}
		for _, which := range []int{0, 1, -1} {
			got := receive(t, Track{Codec: name}, lose(5, which))
			assert.Equal(t, append(span(0, 5), span(6, 30)...), positions(got), "%s: RTSP drops one picture", name)

			requests := 0
			got = receive(t, Track{Codec: name, RequestKey: func() { requests++ }}, lose(5, which))
			assert.Equal(t, append(span(0, 5), span(10, 30)...), positions(got), "%s: WebRTC waits for a key", name)
			assert.Equal(t, 1, requests)
		}
		got := receive(t, Track{Codec: name}, lose(10, -1))
		assert.Equal(t, append(span(0, 10), span(20, 30)...), positions(got), "%s: a GOP without its key is of no use", name)
	}
}

func TestAMissingPacketIsAwaitedOnlySoLong(t *testing.T) {
	packets := cameratest.Packetise(cameratest.Encode(t, codec.H264)[:8], packed(codec.H264))
	lost := cameratest.PacketsOf(packets, 6)[0]
	feed := NewFeed(Track{Codec: codec.H264, Patience: 20 * time.Millisecond})
	for _, packet := range slices.Delete(packets, lost, lost+1) {
		feed.Push(packet)
	}
	assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 7}, positions(cameratest.Record(t, feed.Stream).Await(7)))
}

func TestStartingMidStream(t *testing.T) {
	for name, c := range map[string]struct {
		codec   string
		options []string
		cuts    bool
	}{
		"closed GOPs":           {codec.H264, nil, true},
		"intra refresh":         {codec.H264, []string{"-intra-refresh", "1"}, false},
		"open GOPs":             {codec.H264, []string{"-bf", "3", "-b_strategy", "0", "-x264-params", "open-gop=1"}, false},
		"open GOPs in H.265":    {codec.H265, []string{"-bf", "3", "-x265-params", "log-level=none:open-gop=1:b-adapt=0"}, false},
		"CRA but no reordering": {codec.H265, []string{"-x265-params", "log-level=none:open-gop=1"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			clip := cameratest.Encode(t, c.codec, c.options...)
			track := Track{Codec: c.codec, ParameterSets: [][]byte{clip[0].Data}}
			got := receive(t, track, cameratest.Packetise(clip[2:], packed(c.codec)))
			require.Len(t, got, cameratest.Frames-cameratest.GOP)
			assert.Equal(t, c.cuts, len(cameratest.Keys(got)) > 1, "keys at %v", cameratest.Keys(got))
			want, decoded := cameratest.Hashes(t, clip), cameratest.Hashes(t, got)
			require.GreaterOrEqual(t, len(decoded), cameratest.GOP)
			assert.Equal(t, want[len(want)-cameratest.GOP:], decoded[len(decoded)-cameratest.GOP:])
		})
	}
}

func TestACameraThatNeverSaysWhereToStartStillStarts(t *testing.T) {
	clip := cameratest.Without(cameratest.Encode(t, codec.H264, "-intra-refresh", "1"), 0, cameratest.NALSEI)
	var got []codec.AccessUnit
	assembler := newAssembler(h264Track, func(unit codec.AccessUnit) { got = append(got, unit) })
	now := time.Now()
	for _, packet := range cameratest.Packetise(clip[1:], packed(codec.H264)) {
		assembler.add(arrival{Packet: packet, at: now})
		if packet.Marker {
			now = now.Add(time.Second)
		}
	}
	assert.Len(t, got, len(clip)-1-int(keyPatience/time.Second))
	assert.Equal(t, []int{0}, cameratest.Keys(got))
}

func TestAnOversizedUnitIsDropped(t *testing.T) {
	clip := cameratest.Encode(t, codec.H264)
	megabyteSlice := slices.Concat(startCode, []byte{0x41, 0x40}, bytes.Repeat([]byte{1}, 1<<20))
	clip[5].Data = append(clip[5].Data, bytes.Repeat(megabyteSlice, MaxUnitSize>>20)...)
	assert.Equal(t, append(span(0, 5), span(6, 30)...), positions(receive(t, h264Track, cameratest.Packetise(clip, cameratest.NALUnits))))
}

func TestReorderingThatTheSPSDoesNotDeclare(t *testing.T) {
	var c clock
	last := time.Duration(-1)
	for i, position := range []int{0, 4, 2, 1, 3, 8, 6, 5, 7} {
		pts := time.Duration(position) * cameratest.Interval
		reorder := pyramidReorder
		if i < 2 {
			reorder = 0
		}
		dts := c.decoding(pts, reorder)
		assert.Greater(t, dts, last)
		if i > 4 {
			assert.LessOrEqual(t, dts, pts)
		}
		last = dts
	}
}
