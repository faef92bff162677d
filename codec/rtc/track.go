package rtc

import (
	"math/rand/v2"

	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"
)

// track is a viewer's video or sound. Unlike pion's own tracks it is not tied to one codec: it may send any
// that was negotiated, so a camera can change codec without a new offer.
type track struct {
	kind webrtc.RTPCodecType
	// firstType is that of the first codec negotiated.
	firstType webrtc.PayloadType
	writer    webrtc.TrackLocalWriter
	ssrc      uint32
	sequence  uint16
}

// Bind implements webrtc.TrackLocal. Pion calls it while the offer is being answered.
func (t *track) Bind(binding webrtc.TrackLocalContext) (webrtc.RTPCodecParameters, error) {
	if len(binding.CodecParameters()) == 0 {
		return webrtc.RTPCodecParameters{}, webrtc.ErrUnsupportedCodec
	}
	t.writer, t.ssrc = binding.WriteStream(), uint32(binding.SSRC())
	t.firstType = binding.CodecParameters()[0].PayloadType
	// An early wrap could leave the two ends' SRTP rollover counts apart (RFC 3711, 3.3.1).
	t.sequence = rand.N[uint16](1 << 15)
	return binding.CodecParameters()[0], nil
}

// The rest of webrtc.TrackLocal.

func (*track) Unbind(webrtc.TrackLocalContext) error { return nil }
func (t *track) ID() string                          { return t.kind.String() }
func (*track) RID() string                           { return "" }
func (*track) StreamID() string                      { return "camera" }
func (t *track) Kind() webrtc.RTPCodecType           { return t.kind }

// write sends one picture, or one packet of sound.
func (t *track) write(payloadType webrtc.PayloadType, timestamp uint32, payloads [][]byte) {
	headers := make([]rtp.Header, len(payloads)) // The history for resending keeps each one.
	for i, payload := range payloads {
		t.sequence++
		headers[i] = rtp.Header{
			Version: 2, PayloadType: uint8(payloadType), SSRC: t.ssrc,
			SequenceNumber: t.sequence, Timestamp: timestamp, Marker: t.kind == webrtc.RTPCodecTypeVideo && i == len(payloads)-1,
		}
		// A packet that cannot be sent is lost like any other, and ICE notices a peer that is gone.
		_, _ = t.writer.WriteRTP(&headers[i], payload)
	}
}
