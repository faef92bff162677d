package rtpvideo

import (
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"

	"github.com/mobilestorm/mobilestorm/codec"
)

var spropPattern = regexp.MustCompile(`(?i)sprop-(parameter-sets|vps|sps|pps)\s*=([^;]*)`)

// ParameterSets returns those in a line of SDP, and skips what is not base64.
func ParameterSets(line string) (sets [][]byte) {
	for _, match := range spropPattern.FindAllStringSubmatch(line, -1) {
		for encoded := range strings.SplitSeq(match[2], ",") {
			if set, err := base64.RawStdEncoding.DecodeString(strings.Trim(encoded, `=" `)); err == nil {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

// Describe returns the SDP format of the video that a key unit starts, or nil if RTP cannot carry it.
func Describe(key codec.AccessUnit, payloadType uint8) format.Format {
	first := func(is func(nalu []byte) bool) []byte {
		for _, nalu := range splitAnnexB(key.Data) {
			if is(nalu) {
				return nalu
			}
		}
		return nil
	}
	switch key.Format.Codec {
	case codec.H264:
		set := func(kind h264.NALUType) []byte {
			return first(func(nalu []byte) bool { return h264Type(nalu) == kind })
		}
		return &format.H264{PayloadTyp: payloadType, PacketizationMode: 1, SPS: set(h264.NALUTypeSPS), PPS: set(h264.NALUTypePPS)}
	case codec.H265:
		set := func(kind h265.NALUType) []byte {
			return first(func(nalu []byte) bool { return h265Type(nalu) == kind })
		}
		return &format.H265{
			PayloadTyp: payloadType, VPS: set(h265.NALUType_VPS_NUT), SPS: set(h265.NALUType_SPS_NUT), PPS: set(h265.NALUType_PPS_NUT),
		}
	case codec.VP8:
		return &format.VP8{PayloadTyp: payloadType}
	default:
		return nil
	}
}
