package chunk

import (
	"bytes"
	"slices"
	"testing"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

var (
	aud   = []byte{9, 0xf0}
	sps   = []byte{0x67, 0x64, 0x00, 0x1f, 0xac}
	pps   = []byte{0x68, 0xeb}
	slice = []byte{0x65, 0x88, 0, 0, 3, 1}
)

func annexB(nals ...[]byte) []byte {
	return bytes.Join(append([][]byte{nil}, nals...), []byte{0, 0, 0, 1})
}

func TestH264GetsARecordOfEveryParameterSet(t *testing.T) {
	config, err := Configure(codec.H264, annexB(aud, sps, pps, pps, slice))
	require.NoError(t, err)
	require.Equal(t, "avc1.64001f", config.Codec)
	require.Equal(t, slices.Concat([]byte{1, 0x64, 0, 0x1f, 0xff, 0xe1, 0, 5}, sps, []byte{2, 0, 2}, pps, []byte{0, 2}, pps), config.Description)

	_, err = Configure(codec.H264, annexB(sps, slice))
	require.ErrorContains(t, err, "parameter sets")
	_, err = Configure("mjpeg", nil)
	require.ErrorContains(t, err, "mjpeg")
}

func TestOnlyLaterUnitsKeepTheirParameterSets(t *testing.T) {
	for first, want := range map[bool]h264.AVCC{true: {slice, slice}, false: {sps, pps, slice, slice}} {
		var packed h264.AVCC
		require.NoError(t, packed.Unmarshal(Pack(codec.H264, annexB(aud, sps, pps, slice, slice), first)))
		require.Equal(t, want, packed)
	}
	require.Equal(t, annexB(slice), Pack(codec.H265, annexB(slice), true))
}

func FuzzH264(f *testing.F) {
	f.Add(annexB(aud, sps, pps, slice))
	f.Add([]byte{0, 0, 1, 0x67, 0, 0, 1, 0, 0, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		if config, err := Configure(codec.H264, data); err == nil {
			require.Len(t, config.Codec, len("avc1.64001f"))
		}
		require.LessOrEqual(t, len(Pack(codec.H264, data, true)), len(Pack(codec.H264, data, false)))
		_ = ToAnnexB(bytes.Clone(data))
		restored := AppendWithLengths(nil, data)
		require.NoError(t, ToAnnexB(restored))
		require.Equal(t, slices.Collect(NALUnits(data)), slices.Collect(NALUnits(restored)))
	})
}
