package rtpvideo

import (
	"errors"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// h265Header is the size of a NAL unit's header.
const h265Header = 2

type h265Dialect struct{ decoder rtph265.Decoder }

func h265Type(nalu []byte) h265.NALUType { return h265.NALUType(nalu[0] >> 1 & 0x3f) }

func (*h265Dialect) name() string { return codec.H265 }

func (d *h265Dialect) reset() { d.decoder = rtph265.Decoder{} }

func (d *h265Dialect) decode(packet *rtp.Packet) ([][]byte, bool, error) {
	nalus, err := d.decoder.Decode(packet)
	if errors.Is(err, rtph265.ErrMorePacketsNeeded) {
		return nil, true, nil
	}
	return nalus, false, err
}

func (*h265Dialect) partOfKey(payload []byte) bool {
	kind := h265Type(payload)
	if kind == h265.NALUType_FragmentationUnit && len(payload) > h265Header {
		kind = h265.NALUType(payload[h265Header] & 0x3f)
	}
	return kind >= h265.NALUType_BLA_W_LP && kind <= h265.NALUType_CRA_NUT
}

func (*h265Dialect) role(nalu []byte) role {
	switch kind := h265Type(nalu); {
	case len(nalu) <= h265Header:
		return filler
	case kind <= h265.NALUType_CRA_NUT && nalu[h265Header]&0x80 != 0: // first_slice_segment_in_pic_flag
		return firstSlice
	case kind <= h265.NALUType_CRA_NUT:
		return slice
	case kind >= h265.NALUType_VPS_NUT && kind <= h265.NALUType_PPS_NUT, kind == h265.NALUType_PREFIX_SEI_NUT:
		return prefix
	default:
		return filler
	}
}

func (*h265Dialect) inspect(nalu []byte) (info nalInfo) {
	if len(nalu) <= h265Header {
		return info
	}
	switch h265Type(nalu) {
	case h265.NALUType_VPS_NUT:
		info.set = &setID{vps, int(nalu[h265Header] >> 4)}
	case h265.NALUType_SPS_NUT:
		var parsed h265.SPS
		if parsed.Unmarshal(nalu) != nil || parsed.ID > 15 {
			break
		}
		info.set = &setID{sps, int(parsed.ID)}
		info.sequence = &sequence{width: parsed.Width(), height: parsed.Height()}
		for _, reorder := range parsed.MaxNumReorderPics {
			info.sequence.reorder = max(info.sequence.reorder, int(reorder))
		}
	case h265.NALUType_PPS_NUT:
		if id, ok := golomb(nalu[h265Header:], 0); ok && id <= 63 {
			info.set = &setID{pps, id}
		}
	case h265.NALUType_PREFIX_SEI_NUT:
		info.sei = nalu[h265Header:]
	case h265.NALUType_IDR_W_RADL, h265.NALUType_IDR_N_LP, h265.NALUType_BLA_W_RADL, h265.NALUType_BLA_N_LP:
		info.instant, info.intra = true, true
	case h265.NALUType_CRA_NUT, h265.NALUType_BLA_W_LP:
		info.recovery, info.intra = true, true
	}
	return info
}
