package fragment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/chunk"
)

const (
	videoTrack = 1
	soundTrack = 2
	videoRate  = 90000
)

// soundFormat is that of all stored sound. An Opus decoder gives two channels whatever was encoded.
var soundFormat = codec.SoundFormat{Codec: codec.Opus, Rate: codec.OpusRate, Channels: 2}

// Header returns the start of a file whose first picture is key.
func Header(key *codec.AccessUnit, sound bool) ([]byte, error) {
	description, err := describe(key)
	if err != nil {
		return nil, err
	}
	tracks := []*fmp4.InitTrack{{ID: videoTrack, TimeScale: videoRate, Codec: description}}
	if sound {
		tracks = append(tracks, &fmp4.InitTrack{ID: soundTrack, TimeScale: codec.OpusRate, Codec: &codecs.Opus{ChannelCount: soundFormat.Channels}})
	}
	var out seekablebuffer.Buffer
	if err := (fmp4.Init{Tracks: tracks}).Marshal(&out); err != nil {
		return nil, err
	}
	header := out.Bytes()
	if key.Format.Codec == codec.VP8 {
		// The library lacks VP8, whose boxes are those of VP9 under another name.
		header = bytes.Replace(header, []byte("vp09"), []byte("vp08"), 1)
	}
	turn(header, key.Format.Orientation)
	return header, nil
}

// Signature is equal for key units that can share a header. Each brings its own picture parameter sets.
func Signature(key *codec.AccessUnit) string {
	description, _ := describe(key) // One that has none differs from all that do.
	switch d := description.(type) {
	case *codecs.H264:
		d.PPS = nil
	case *codecs.H265:
		d.PPS = nil
	}
	return fmt.Sprint(description, key.Format.Orientation)
}

func describe(key *codec.AccessUnit) (codecs.Codec, error) {
	first := func(is func(head byte) bool) []byte {
		for nal := range chunk.NALUnits(key.Data) {
			if is(nal[0]) {
				return nal
			}
		}
		return nil
	}
	switch key.Format.Codec {
	case codec.H264:
		set := func(kind h264.NALUType) []byte {
			return first(func(head byte) bool { return h264.NALUType(head&0x1f) == kind })
		}
		return &codecs.H264{SPS: set(h264.NALUTypeSPS), PPS: set(h264.NALUTypePPS)}, nil
	case codec.H265:
		set := func(kind h265.NALUType) []byte {
			return first(func(head byte) bool { return h265.NALUType(head>>1&0x3f) == kind })
		}
		return &codecs.H265{VPS: set(h265.NALUType_VPS_NUT), SPS: set(h265.NALUType_SPS_NUT), PPS: set(h265.NALUType_PPS_NUT)}, nil
	case codec.VP8:
		const sizeAt, sizeMask = 6, 0x3fff // RFC 6386, section 9.1.
		if len(key.Data) < sizeAt+4 {
			return nil, errors.New("its keyframe is cut short")
		}
		side := func(at int) int { return int(binary.LittleEndian.Uint16(key.Data[at:]) & sizeMask) }
		return &codecs.VP9{Width: side(sizeAt), Height: side(sizeAt + 2), BitDepth: 8, ChromaSubsampling: 1}, nil
	default:
		return nil, fmt.Errorf("it sends %s, and only H.264, H.265 and VP8 can be recorded", key.Format.Codec)
	}
}

// turn sets the matrix of the first track (ISO/IEC 14496-12, 8.3.2), which the library leaves upright.
func turn(header []byte, orientation codec.Orientation) {
	const afterType, one = 44, 1 << 16
	a, b, c, d := int32(one), int32(0), int32(0), int32(one)
	if orientation.Mirror {
		a = -a
	}
	for range orientation.QuarterTurns & 3 {
		a, b, c, d = -b, a, -d, c
	}
	matrix := header[bytes.Index(header, []byte("tkhd"))+afterType:]
	for i, value := range []int32{a, b, 0, c, d} {
		binary.BigEndian.PutUint32(matrix[4*i:], uint32(value))
	}
}
