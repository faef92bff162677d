package rtpvideo

import (
	"bytes"
	"runtime"
	"sync"
	"weak"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"

	"github.com/mobilestorm/mobilestorm/codec"
)

// payloadSize leaves room for every header within the 1280 bytes that any IPv6 path or VPN carries.
const payloadSize = 1180

// packings holds the payloads of each unit for as long as the unit is in memory.
var packings sync.Map

type unitKey struct {
	start weak.Pointer[byte]
	size  int
}

// Payloads is [Pack], done once for a unit however many viewers and readers it is sent to.
// They share the payloads, and must not change them.
func Payloads(codecName string, unit []byte) [][]byte {
	if len(unit) == 0 {
		return nil
	}
	key := unitKey{weak.Make(&unit[0]), len(unit)}
	pack, found := packings.LoadOrStore(key, new(packing))
	if !found {
		runtime.AddCleanup(&unit[0], func(key unitKey) { packings.Delete(key) }, key)
	}
	p := pack.(*packing)
	p.once.Do(func() { p.payloads = Pack(codecName, unit) })
	return p.payloads
}

type packing struct {
	once     sync.Once
	payloads [][]byte
}

// Pack splits an access unit into RTP payloads, which share no memory with it. It gives none for a
// unit that is malformed.
func Pack(codecName string, unit []byte) (payloads [][]byte) {
	if codecName == codec.VP8 {
		return (&codecs.VP8Payloader{}).Payload(payloadSize, unit)
	}
	nalus := splitAnnexB(bytes.Clone(unit))
	if len(nalus) == 0 {
		return nil
	}
	var encoder interface {
		Init() error
		Encode(nalus [][]byte) ([]*rtp.Packet, error)
	} = &rtph264.Encoder{PayloadMaxSize: payloadSize, PacketizationMode: 1}
	if codecName == codec.H265 {
		encoder = &rtph265.Encoder{PayloadMaxSize: payloadSize}
	}
	if encoder.Init() != nil {
		return nil
	}
	packets, err := encoder.Encode(nalus)
	if err != nil {
		return nil
	}
	for _, packet := range packets {
		payloads = append(payloads, packet.Payload)
	}
	return payloads
}

// H264Key returns the profile_idc of an H.264 key unit, and whether the unit is an IDR picture.
func H264Key(unit []byte) (profile byte, idr bool) {
	for _, nalu := range splitAnnexB(unit) {
		if h264Type(nalu) == h264.NALUTypeSPS && len(nalu) > 1 {
			profile = nalu[1]
		}
		idr = idr || h264Type(nalu) == h264.NALUTypeIDR
	}
	return profile, idr
}
