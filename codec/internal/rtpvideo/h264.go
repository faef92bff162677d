package rtpvideo

import (
	"errors"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/mediacommon/v2/pkg/bits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// pyramidReorder is assumed for B-frames whose SPS does not say how far they are reordered.
const pyramidReorder = 2

type h264Dialect struct {
	decoder rtph264.Decoder
	// declared says that the latest SPS states its reordering.
	declared bool
}

func h264Type(nalu []byte) h264.NALUType { return h264.NALUType(nalu[0] & 0x1f) }

func (*h264Dialect) name() string { return codec.H264 }

func (d *h264Dialect) reset() { d.decoder = rtph264.Decoder{PacketizationMode: 1} }

func (d *h264Dialect) decode(packet *rtp.Packet) ([][]byte, bool, error) {
	nalus, err := d.decoder.Decode(packet)
	if errors.Is(err, rtph264.ErrMorePacketsNeeded) {
		return nil, true, nil
	}
	return nalus, false, err
}

func (*h264Dialect) partOfKey(payload []byte) bool {
	if h264Type(payload) == h264.NALUTypeFUA && len(payload) > 1 {
		payload = payload[1:]
	}
	return h264Type(payload) == h264.NALUTypeIDR
}

func (*h264Dialect) role(nalu []byte) role {
	switch h264Type(nalu) {
	case h264.NALUTypeNonIDR, h264.NALUTypeDataPartitionA, h264.NALUTypeIDR:
		if len(nalu) > 1 && nalu[1]&0x80 != 0 { // first_mb_in_slice is 0
			return firstSlice
		}
		return slice
	case h264.NALUTypeDataPartitionB, h264.NALUTypeDataPartitionC:
		return slice
	case h264.NALUTypeSEI, h264.NALUTypeSPS, h264.NALUTypePPS:
		return prefix
	default:
		return filler
	}
}

func (d *h264Dialect) inspect(nalu []byte) (info nalInfo) {
	switch h264Type(nalu) {
	case h264.NALUTypeSPS:
		var parsed h264.SPS
		if parsed.Unmarshal(nalu) != nil || parsed.ID > 31 {
			break
		}
		info.set = &setID{sps, int(parsed.ID)}
		info.sequence = &sequence{width: parsed.Width(), height: parsed.Height(), interlaced: !parsed.FrameMbsOnlyFlag}
		if d.declared = parsed.VUI != nil && parsed.VUI.BitstreamRestriction != nil; d.declared {
			info.sequence.reorder = int(parsed.VUI.BitstreamRestriction.MaxNumReorderFrames)
		}
	case h264.NALUTypePPS:
		if id, ok := golomb(nalu[1:], 0); ok && id <= 255 {
			info.set = &setID{pps, id}
		}
	case h264.NALUTypeSEI:
		info.sei = nalu[1:]
	case h264.NALUTypeIDR:
		info.instant, info.intra = true, true
	case h264.NALUTypeNonIDR:
		const sliceB, sliceI = 1, 2 // table 7-6
		sliceType, _ := golomb(nalu[1:], 1)
		info.intra = sliceType%5 == sliceI
		if sliceType%5 == sliceB && !d.declared {
			info.reorder = pyramidReorder
		}
	}
	return info
}

// golomb reads one of the first few Exp-Golomb numbers of a NAL unit's payload.
func golomb(payload []byte, index int) (value int, ok bool) {
	head, position := h264.EmulationPreventionRemove(payload[:min(len(payload), 16)]), 0
	for range index + 1 {
		number, err := bits.ReadGolombUnsigned(head, &position)
		if err != nil {
			return 0, false
		}
		value = int(number)
	}
	return value, true
}
