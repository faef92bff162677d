package ffmpeg

import (
	"bytes"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// untimed marks a time that the file does not give.
var untimed = time.Duration(astiav.NoPtsValue)

// picture is an access unit as the file stores it, with what is needed to cut GOPs and to time it.
type picture struct {
	codec.AccessUnit
	length time.Duration
	// order ranks the picture for display among those since the last one with restart set.
	order   int64
	restart bool
	// unranked marks a picture too damaged to say its order.
	unranked bool
	// leading marks a picture shown before the last keyframe, and dependent one of those that also
	// refers to pictures before that keyframe, which is then no place to cut.
	leading, dependent bool
	// field marks half of an interlaced picture, and placed says that PTS is final.
	field, placed bool
}

// inspector turns the packets of one kind of codec into pictures.
type inspector interface {
	// inspect returns nil for a packet that holds no picture.
	inspect(packet *astiav.Packet) *picture
	close()
}

func newInspector(parameters *astiav.CodecParameters) (inspector, error) {
	switch id := parameters.CodecID(); id {
	case astiav.CodecIDH264, astiav.CodecIDHevc:
		return newH26xInspector(parameters)
	case astiav.CodecIDMpeg1Video, astiav.CodecIDMpeg2Video, astiav.CodecIDMpeg4:
		extra := parameters.ExtraData()
		return &mpegInspector{headers: newHeaderParser(id, extra), hasExtra: len(extra) > 0}, nil
	default:
		return &plainInspector{id: id, intraOnly: intraOnly(id)}, nil
	}
}

// pictureOf takes the container's word for everything but where to cut.
func pictureOf(packet *astiav.Packet) *picture {
	return &picture{
		AccessUnit: codec.AccessUnit{
			Data:    packet.Data(),
			PTS:     time.Duration(packet.Pts()),
			DTS:     time.Duration(packet.Dts()),
			Discard: packet.Flags().Has(astiav.PacketFlagDiscard),
		},
		length: time.Duration(packet.Duration()),
	}
}

// mpegInspector handles MPEG-1, 2 and 4, where B-pictures are shown before the picture that they follow.
type mpegInspector struct {
	headers  *headerParser
	hasExtra bool
	count    int64
}

func (m *mpegInspector) inspect(packet *astiav.Packet) *picture {
	p := pictureOf(packet)
	if len(p.Data) == 0 {
		return nil
	}
	m.count++
	switch m.headers.parse(p.Data).pictureType {
	case astiav.PictureTypeB:
		p.order, p.leading, p.dependent = m.count, true, true
		return p
	case astiav.PictureTypeI:
		mpeg2Sequence, mpeg4Sequence := []byte{0, 0, 1, 0xb3}, []byte{0, 0, 1, 0xb0}
		mpeg4 := m.headers.context.CodecID() == astiav.CodecIDMpeg4
		p.Key = mpeg4 && (m.hasExtra || bytes.HasPrefix(p.Data, mpeg4Sequence)) ||
			!mpeg4 && bytes.HasPrefix(p.Data, mpeg2Sequence)
	}
	p.order, p.restart = 1<<62, true
	return p
}

func (m *mpegInspector) close() { m.headers.close() }

// intraGOP is how many pictures of an intra-only codec make a GOP. Faces are tracked only
// within a GOP, so cutting at every picture would mean scanning every picture.
const intraGOP = 30

// plainInspector handles all other codecs. It cuts only those whose keyframes are known to stand alone.
type plainInspector struct {
	id        astiav.CodecID
	intraOnly bool
	count     int
}

func (i *plainInspector) inspect(packet *astiav.Packet) *picture {
	p := pictureOf(packet)
	if len(p.Data) == 0 {
		return nil
	}
	switch {
	case i.intraOnly:
		p.Key = i.count%intraGOP == 0
	case i.id == astiav.CodecIDVp8: // RFC 6386, section 9.1.
		p.Key = p.Data[0]&0x01 == 0
		p.Discard = p.Discard || p.Data[0]&0x10 == 0
	case i.id == astiav.CodecIDVp9, i.id == astiav.CodecIDAv1:
		p.Key = packet.Flags().Has(astiav.PacketFlagKey)
	}
	i.count++
	p.order, p.restart = int64(p.PTS), p.PTS == untimed
	return p
}

func (*plainInspector) close() {}
