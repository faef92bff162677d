package rtpvideo

import (
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// AACHeader gives the bits of each field of an AU header (RFC 3640, section 3.2.1).
type AACHeader struct{ Size, Index, IndexDelta int }

// soundSyntax returns the frames of sound in a packet, and how long each lasts.
type soundSyntax func(*rtp.Packet) (frames [][]byte, each time.Duration)

func newSoundSyntax(format *codec.SoundFormat, header AACHeader) soundSyntax {
	switch format.Codec {
	case codec.Opus:
		return func(packet *rtp.Packet) ([][]byte, time.Duration) {
			return [][]byte{packet.Payload}, duration(opus.PacketDuration2(packet.Payload), codec.OpusRate)
		}
	case codec.AAC:
		return newAACSyntax(format, header)
	default: // G.711 has a byte for each sample.
		return func(packet *rtp.Packet) ([][]byte, time.Duration) {
			return [][]byte{packet.Payload}, duration(int64(len(packet.Payload)/format.Channels), format.Rate)
		}
	}
}

func newAACSyntax(format *codec.SoundFormat, header AACHeader) soundSyntax {
	rate := format.Rate
	if config := new(mpeg4audio.AudioSpecificConfig); config.Unmarshal(format.Extra) == nil && config.SampleRate > 0 {
		rate = config.SampleRate // HE-AAC's frames are counted at half the rate of its clock.
	}
	decoder := &rtpmpeg4audio.Decoder{SizeLength: header.Size, IndexLength: header.Index, IndexDeltaLength: header.IndexDelta}
	_ = decoder.Init() // It checks nothing.
	return func(packet *rtp.Packet) ([][]byte, time.Duration) {
		frames, _ := decoder.Decode(packet) // There are none in a fragment or in junk.
		return frames, duration(mpeg4audio.SamplesPerAccessUnit, rate)
	}
}

// listener turns packets of sound into sounds on the pictures' clock.
type listener struct {
	format *codec.SoundFormat
	syntax soundSyntax
	hear   func(codec.Sound)
	sync   lipSync
	last   time.Duration
	heard  bool
}

func (l *listener) add(packet *rtp.Packet, now time.Time, reports senderReports) {
	if len(packet.Payload) == 0 || !l.sync.ready() {
		return
	}
	frames, each := l.syntax(packet)
	if len(frames) == 0 {
		return
	}
	at := l.sync.place(packet.Timestamp, each*time.Duration(len(frames)), now, reports)
	for _, frame := range frames {
		// What comes late or twice is dropped, unless the clock has started again.
		if !l.heard || at > l.last || l.last-at > maxLead {
			l.hear(codec.Sound{Data: frame, PTS: at, Format: l.format})
			l.last, l.heard = at, true
		}
		at += each
	}
}
