package chunk

import (
	"slices"
	"testing"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// mainProfileSet is a set for 16x16 pictures with three references, up to its VUI, and then the given fields.
func mainProfileSet(fields ...[2]uint32) []byte {
	w := bitWriter{bytes: []byte{0x67, 77, 0, 30}, length: 32}
	w.put(0b1111_00100_0_11_110, 15)
	for _, field := range append(fields, [2]uint32{1, 1}) {
		w.put(field[0], int(field[1]))
	}
	return escape(w.bytes)
}

func TestAStreamWithBFramesIsMadeToSaySo(t *testing.T) {
	for name, set := range map[string][]byte{
		"no VUI":                    mainProfileSet([2]uint32{0, 1}),
		"timing that needs escapes": mainProfileSet([2]uint32{0b1_0000_1, 6}, [2]uint32{1, 32}, [2]uint32{60, 32}, [2]uint32{0b1_0000, 5}),
	} {
		var want, got h264.SPS
		require.NoError(t, want.Unmarshal(set), name)
		key := StateReordering(codec.H264, annexB(set, pps, slice))
		nals := slices.Collect(NALUnits(key))
		require.Equal(t, [][]byte{pps, slice}, nals[1:], name)
		require.NoError(t, got.Unmarshal(nals[0]), name)
		if want.VUI == nil {
			want.VUI = &h264.SPS_VUI{}
		}
		want.VUI.BitstreamRestriction = &h264.SPS_BitstreamRestriction{
			MotionVectorsOverPicBoundariesFlag: true, Log2MaxMvLengthHorizontal: 15, Log2MaxMvLengthVertical: 15,
			MaxNumReorderFrames: 3, MaxDecFrameBuffering: 3,
		}
		require.Equal(t, want, got, name)
		require.Equal(t, key, StateReordering(codec.H264, key), "what a stream says is left alone")

		set[1] = 66
		require.Equal(t, [][]byte{set}, slices.Collect(NALUnits(StateReordering(codec.H264, annexB(set)))), "Baseline has no B-frames")
	}
}

func FuzzStateReordering(f *testing.F) {
	f.Add(annexB(mainProfileSet([2]uint32{0, 1}), slice))
	f.Fuzz(func(t *testing.T, data []byte) {
		stated := StateReordering(codec.H264, data)
		require.Len(t, slices.Collect(NALUnits(stated)), len(slices.Collect(NALUnits(data))))
	})
}
