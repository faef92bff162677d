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

func (s *parameterSets) update(hevc bool, units [][]byte) {
	if *s == nil {
		*s = parameterSets{}
	}
	for _, unit := range units {
		if key, ok := setKey(hevc, unit); ok {
			(*s)[key] = bytes.Clone(unit)
		}
	}
}

// prepend joins units as Annex B, with every parameter set at the head.
func (s *parameterSets) prepend(hevc bool, units [][]byte) []byte {
	var joined h264.AnnexB
	for _, key := range slices.Sorted(maps.Keys(*s)) {
		joined = append(joined, (*s)[key])
	}
	for _, unit := range units {
		if _, isSet := setKey(hevc, unit); !isSet {
			joined = append(joined, unit)
		}
	}
	data, _ := joined.Marshal() // It cannot fail.
	return data
}

func setKey(hevc bool, unit []byte) (key int, ok bool) {
	golomb := func(position int) int {
		id, _ := bits.ReadGolombUnsigned(unit, &position)
		return int(id & 0xff)
	}
	switch {
	case !hevc && h264Type(unit) == h264.NALUTypeSPS:
		return 1<<8 | golomb(32), true
	case !hevc && h264Type(unit) == h264.NALUTypePPS:
		return 2<<8 | golomb(8), true
	case hevc && h265Type(unit) == h265.NALUType_VPS_NUT && len(unit) > 2:
		return int(unit[2] >> 4), true
	case hevc && h265Type(unit) == h265.NALUType_SPS_NUT:
		var sps h265.SPS
		_ = sps.Unmarshal(unit)
		return 1<<8 | int(sps.ID), true
	case hevc && h265Type(unit) == h265.NALUType_PPS_NUT:
		return 2<<8 | golomb(16), true
	}
	return 0, false
}
