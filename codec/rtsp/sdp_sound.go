package rtsp

import (
	"cmp"
	"encoding/hex"
	"regexp"
	"strconv"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// aacPattern finds the format parameters of RFC 3640, section 4.1.
var aacPattern = regexp.MustCompile(`(?i)\b(config|sizelength|indexlength|indexdeltalength)\s*=\s*([0-9a-f]+)`)

// staticSounds need no rtpmap (RFC 3551, section 6).
var staticSounds = map[uint8]string{0: "PCMU", 8: "PCMA"}

// sound returns the first track of sound in a codec that we take, or no format.
func (s sdp) sound() (index int, format *codec.SoundFormat) {
	for index, m := range s.medias {
		if format := m.soundFormat(); m.audio && format != nil {
			return index, format
		}
	}
	return 0, nil
}

func (m *media) soundFormat() *codec.SoundFormat {
	format := &codec.SoundFormat{Rate: cmp.Or(m.rate, 8000), Channels: cmp.Or(m.channels, 1)}
	switch cmp.Or(m.encoding, staticSounds[m.payloadType]) {
	case "OPUS":
		format.Codec, format.Rate = codec.Opus, codec.OpusRate
	case "PCMA":
		format.Codec = codec.ALaw
	case "PCMU":
		format.Codec = codec.MuLaw
	case "MPEG4-GENERIC":
		format.Codec = codec.AAC
		if format.Extra, _ = hex.DecodeString(m.aac["config"]); len(format.Extra) < 2 {
			plain := mpeg4audio.AudioSpecificConfig{
				Type: mpeg4audio.ObjectTypeAACLC, SampleRate: format.Rate, ChannelConfig: uint8(format.Channels),
			}
			format.Extra, _ = plain.Marshal() // Without it the sound cannot be decoded, which is reported.
		}
	default:
		return nil
	}
	return format
}

// aacHeader falls back on AAC-hbr's, which is all but universal.
func (m *media) aacHeader() rtpvideo.AACHeader {
	bits := func(name string) int {
		count, _ := strconv.ParseUint(m.aac[name], 10, 4) // Junk counts as none, or as the most.
		return int(count)
	}
	if bits("sizelength") == 0 {
		return rtpvideo.AACHeader{Size: 13, Index: 3, IndexDelta: 3}
	}
	return rtpvideo.AACHeader{Size: bits("sizelength"), Index: bits("indexlength"), IndexDelta: bits("indexdeltalength")}
}

// hasSound reports whether the track already has sound that we take, under another payload type than this.
func (m *media) hasSound(payloadType string) bool {
	return m.audio && m.soundFormat() != nil && payloadType != strconv.Itoa(int(m.payloadType))
}
