package rtc

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// phone is a peer that publishes, with sound as its first track.
type phone struct {
	*peer
	*cameratest.Recording
	id, answer            string
	track                 *webrtc.TrackLocalStaticRTP
	header                rtp.Header
	congestionID          uint8
	keyRequests, feedback atomic.Int32
}

func publish(t *testing.T, server *Server, sends webrtc.RTPCodecParameters, offers ...webrtc.RTPCodecParameters) *phone {
	p := &phone{peer: newPeer(t, webrtc.NetworkTypeUDP4, offers...), header: rtp.Header{Version: 2}}
	p.add(t, webrtc.RTPCodecTypeAudio, webrtc.RTPTransceiverDirectionSendonly)
	var err error
	p.track, err = webrtc.NewTrackLocalStaticRTP(sends.RTPCodecCapability, "video", "phone")
	require.NoError(t, err)
	sender, err := p.AddTrack(p.track)
	require.NoError(t, err)

	var stream codec.Stream
	p.id, p.answer, stream, err = server.Publish(t.Context(), p.offer(t))
	require.NoError(t, err)
	p.Recording = cameratest.Record(t, stream)
	p.connect(t, p.answer)
	for _, extension := range sender.GetParameters().HeaderExtensions {
		if extension.URI == sdp.TransportCCURI {
			p.congestionID = uint8(extension.ID)
		}
	}
	go drain(func([]byte) (int, interceptor.Attributes, error) {
		packets, _, err := sender.ReadRTCP()
		for _, packet := range packets {
			switch packet.(type) {
			case *rtcp.PictureLossIndication:
				p.keyRequests.Add(1)
			case *rtcp.TransportLayerCC:
				p.feedback.Add(1)
			}
		}
		return 0, nil, err
	})
	return p
}

// send plays a clip at its own pace.
func (p *phone) send(t *testing.T, clip []codec.AccessUnit) {
	pace := time.NewTicker(cameratest.Interval)
	defer pace.Stop()
	for _, unit := range clip {
		<-pace.C
		p.header.Timestamp += rtpvideo.Ticks(cameratest.Interval)
		payloads := rtpvideo.Pack(clip[0].Format.Codec, unit.Data)
		for i, payload := range payloads {
			p.header.SequenceNumber++
			p.header.Marker = i == len(payloads)-1
			packet := rtp.Packet{Header: p.header, Payload: payload}
			require.NoError(t, packet.SetExtension(p.congestionID, []byte{byte(packet.SequenceNumber >> 8), byte(packet.SequenceNumber)}))
			require.NoError(t, p.track.WriteRTP(&packet))
		}
	}
}

// awaitGOP repeats a GOP until it has been received whole, and returns it as received. One lap may not do:
// pion's own packets can go out before the other end's keys are ready.
func (p *phone) awaitGOP(t *testing.T, gop []codec.AccessUnit) []codec.AccessUnit {
	for deadline, before := time.Now().Add(cameratest.Deadline), len(p.Units()); time.Now().Before(deadline); {
		p.send(t, gop)
		units := p.Units()[before:]
		for i := len(gop); i < len(units); i++ {
			if units[i].Key && units[i-len(gop)].Key && units[i].PTS-units[i-len(gop)].PTS == time.Duration(len(gop))*cameratest.Interval {
				return units[i-len(gop) : i]
			}
		}
	}
	require.FailNow(t, "no whole GOP came")
	return nil
}

func TestPublishPrefersH264AndRepairsLoss(t *testing.T) {
	t.Parallel()
	gop := cameratest.Encode(t, codec.H264)[:cameratest.GOP]
	phone := publish(t, serve(t), baseline, vp8, vp9, baseline)
	assert.NotContains(t, phone.answer, "VP8")

	phone.socket.losing.Store(true)
	assert.Equal(t, cameratest.Hashes(t, gop), cameratest.Hashes(t, phone.awaitGOP(t, gop)))
	assert.Positive(t, phone.socket.lost.Load())
	assert.Eventually(t, func() bool { return phone.keyRequests.Load() >= 2 && phone.feedback.Load() > 0 },
		cameratest.Deadline, 10*time.Millisecond, "no keyframe requests, or no congestion feedback")
}

func TestPublishWithoutH264(t *testing.T) {
	t.Parallel()
	for name, format := range map[string]webrtc.RTPCodecParameters{codec.VP8: vp8, codec.H265: h265} {
		gop := cameratest.Encode(t, name)[:cameratest.GOP]
		assert.Equal(t, gop[0].Format, publish(t, serve(t), format, vp9, format).awaitGOP(t, gop)[0].Format)
	}
}

func TestAPublishersSessionAndStreamEndTogether(t *testing.T) {
	t.Parallel()
	server := serve(t)

	phone := publish(t, server, vp8, vp8)
	assert.True(t, server.Hangup(phone.id))
	assert.ErrorIs(t, phone.Wait(), errHungUp)
	assert.False(t, server.Hangup(phone.id))

	phone = publish(t, server, vp8, vp8)
	require.NoError(t, phone.Close())
	assert.Error(t, phone.Wait())

	phone = publish(t, server, vp8, vp8)
	phone.Stop()
	assert.ErrorIs(t, phone.Wait(), context.Canceled)
	assert.Eventually(t, func() bool { return phone.ConnectionState() != webrtc.PeerConnectionStateConnected }, cameratest.Deadline, 10*time.Millisecond)

	phone = publish(t, server, vp8, vp8)
	server.Close()
	assert.ErrorIs(t, phone.Wait(), errClosing)
}
