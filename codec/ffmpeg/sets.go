package ffmpeg

import (
	"bytes"
	"maps"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/bits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
)

// parameterSets keeps the latest parameter set of each type and id, keyed in the order to send them.
type parameterSets map[int][]byte

// The keys of the parameter sets whose id is 0.
const firstVPS, firstSPS, firstPPS = 0, 1 << 8, 2 << 8

func (s parameterSets) update(hevc bool, units [][]byte) {
	for _, unit := range units {
		if key, ok := setKey(hevc, unit); ok {
			s[key] = bytes.Clone(unit)
		}
	}
}

// prepend joins units as Annex B, with every parameter set at the head.
func (s parameterSets) prepend(hevc bool, units [][]byte) []byte {
	var joined h264.AnnexB
	for _, key := range slices.Sorted(maps.Keys(s)) {
		joined = append(joined, s[key])
	}
	for _, unit := range units {
		if _, isSet := setKey(hevc, unit); !isSet {
			joined = append(joined, unit)
		}
	}
	data, _ := joined.Marshal() // It cannot fail.
	return data
}

// setKey reports whether a NAL unit is a parameter set, and which.
func setKey(hevc bool, unit []byte) (key int, ok bool) {
	idAt := func(kind, bit int) (int, bool) {
		id, err := bits.ReadGolombUnsigned(unit, &bit)
		return kind | int(id), err == nil && id < 1<<8
	}
	switch {
	case !hevc && h264Type(unit) == h264.NALUTypeSPS:
		return idAt(firstSPS, 32)
	case !hevc && h264Type(unit) == h264.NALUTypePPS:
		return idAt(firstPPS, 8)
	case hevc && h265Type(unit) == h265.NALUType_VPS_NUT && len(unit) > 2:
		return firstVPS | int(unit[2]>>4), true
	case hevc && h265Type(unit) == h265.NALUType_SPS_NUT:
		var parsed h265.SPS
		_ = parsed.Unmarshal(unit) // The id comes early, before anything that the library may not know.
		return firstSPS | int(parsed.ID), true
	case hevc && h265Type(unit) == h265.NALUType_PPS_NUT:
		return idAt(firstPPS, 16)
	}
	return 0, false
}
