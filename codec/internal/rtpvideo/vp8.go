package rtpvideo

import (
	"encoding/binary"

	"github.com/pion/rtp/codecs"

	"github.com/mobilestorm/mobilestorm/codec"
)

// vp8Syntax is the syntax of VP8 (RFC 7741).
type vp8Syntax struct{}

func (*vp8Syntax) unpack(payload []byte) ([]part, bool, error) {
	var packet codecs.VP8Packet
	data, err := packet.Unmarshal(payload)
	if err != nil || len(data) == 0 {
		return nil, false, err
	}
	if packet.S == 1 && packet.PID == 0 {
		return []part{{data, firstSlice}}, false, nil
	}
	return []part{{data, slice}}, false, nil
}

func (s *vp8Syntax) partOfKey(payload []byte) bool {
	parts, _, _ := s.unpack(payload)
	return len(parts) > 0 && startsVP8Key(parts[0])
}

func startsVP8Key(p part) bool { return p.role == firstSlice && p.data[0]&1 == 0 }

func (*vp8Syntax) forget() {}

func (*vp8Syntax) fields() bool { return false }

func (*vp8Syntax) parse(parts []part) picture {
	var frame []byte
	for _, part := range parts {
		frame = append(frame, part.data...)
	}
	result := picture{bytes: func(bool) []byte { return frame }}
	// A key frame has a 3-byte tag, a 3-byte start code, and then its size (RFC 6386, 9.1).
	if len(frame) >= 10 && startsVP8Key(parts[0]) {
		result.entry = independent
		result.format = &codec.Format{
			Codec:  codec.VP8,
			Width:  int(binary.LittleEndian.Uint16(frame[6:]) & 0x3fff),
			Height: int(binary.LittleEndian.Uint16(frame[8:]) & 0x3fff),
		}
	}
	return result
}
