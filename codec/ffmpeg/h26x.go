package ffmpeg

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/asticode/go-astiav"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
)

// h26xInspector handles H.264 and H.265. It goes by the bitstream and not by the container,
// whose keyframes include open GOPs and whose times may be missing or in decoding order.
type h26xInspector struct {
	hevc     bool
	toAnnexB *astiav.BitStreamFilterContext
	headers  *headerParser
	sets     parameterSets
	setsSent bool
}

func newH26xInspector(parameters *astiav.CodecParameters) (*h26xInspector, error) {
	id := parameters.CodecID()
	filter, err := astiav.AllocBitStreamFilterContext(astiav.FindBitStreamFilterByName(id.Name() + "_mp4toannexb"))
	must(err)
	must(parameters.Copy(filter.InputCodecParameters()))
	if err := filter.Initialize(); err != nil {
		filter.Free()
		return nil, fmt.Errorf("the video's header is damaged: %w", err)
	}
	i := &h26xInspector{
		hevc: id == astiav.CodecIDHevc, toAnnexB: filter, headers: newHeaderParser(id, nil), sets: parameterSets{},
	}
	i.sets.update(i.hevc, splitNALUnits(filter.OutputCodecParameters().ExtraData()))
	return i, nil
}

func (i *h26xInspector) inspect(packet *astiav.Packet) *picture {
	if packet.Size() == 0 || i.toAnnexB.SendPacket(packet) != nil || i.toAnnexB.ReceivePacket(packet) != nil {
		return nil
	}
	p := pictureOf(packet)
	units := splitNALUnits(p.Data)
	i.sets.update(i.hevc, units)
	first := slices.IndexFunc(units, i.isSlice)
	if first < 0 {
		i.setsSent = false // Any that came alone go with the next picture.
		return nil
	}
	i.classify(p, units[first])
	if p.Key || !i.setsSent {
		p.Data, i.setsSent = i.sets.prepend(i.hevc, units), true
	}
	head := i.headers.parse(p.Data)
	p.order, p.unranked = int64(head.order), head.order == noOrder
	// FFmpeg shows H.265 fields one by one, and MP4 keeps both H.264 fields in one packet.
	p.field = head.field && !i.hevc && !slices.ContainsFunc(units[first+1:], i.startsH264Picture)
	return p
}

// startsH264Picture reports whether a NAL unit is a slice whose first macroblock is number 0.
func (i *h26xInspector) startsH264Picture(unit []byte) bool {
	return i.isSlice(unit) && unit[1]&0x80 != 0
}

func (i *h26xInspector) isSlice(unit []byte) bool {
	if i.hevc {
		return len(unit) > 2 && h265Type(unit) <= h265.NALUType_CRA_NUT
	}
	return len(unit) > 1 && h264Type(unit) >= h264.NALUTypeNonIDR && h264Type(unit) <= h264.NALUTypeIDR
}

func (i *h26xInspector) classify(p *picture, slice []byte) {
	if !i.hevc {
		p.Key = h264Type(slice) == h264.NALUTypeIDR
		p.restart = p.Key
		return
	}
	kind := h265Type(slice) // ITU-T H.265, table 7-1.
	p.Key = kind >= h265.NALUType_BLA_W_LP
	p.restart = p.Key && kind != h265.NALUType_CRA_NUT
	p.leading = kind >= h265.NALUType_RADL_N && kind <= h265.NALUType_RASL_R
	p.dependent = p.leading && kind >= h265.NALUType_RASL_N
}

func (i *h26xInspector) close() {
	i.toAnnexB.Free()
	i.headers.close()
}

func h264Type(unit []byte) h264.NALUType { return h264.NALUType(unit[0] & 0x1f) }
func h265Type(unit []byte) h265.NALUType { return h265.NALUType(unit[0] >> 1 & 0x3f) }

// splitNALUnits splits Annex B. Unlike mediacommon it takes any number of slices, of any size.
func splitNALUnits(data []byte) (units [][]byte) {
	for _, unit := range bytes.Split(data, []byte{0, 0, 1})[1:] {
		if unit = bytes.TrimRight(unit, "\x00"); len(unit) > 0 {
			units = append(units, unit)
		}
	}
	return units
}
