package oddcameras

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
)

// protocol joins a simulated camera to the real receiver. Every camera has sound before its video, on an odd payload type.
type protocol struct {
	ordered, webRTC bool
	send            sender
}

// sender gives the receiver's stream to run, and sends the fault's packets. connected asks the camera.
type sender func(t *testing.T, f fault, run func(codec.Stream)) (connected func() bool)

var protocols = map[string]protocol{
	"RTSP pulled over TCP": {ordered: true, send: pulled("")},
	"RTSP pulled over UDP": {send: pulled("refuse")},
	"RTSP pushed over TCP": {ordered: true, send: pushed("")},
	"RTSP pushed over UDP": {send: pushed("refuse")},
	"WHIP":                 {webRTC: true, send: overWebRTC},
}

const awkwardSecret = "p@ss#1:0%"

func (f fault) encoding() string {
	return map[string]string{codec.H264: "H264", codec.H265: "H265"}[f.want[0].Format.Codec]
}

func (f fault) fmtp() string { return cmp.Or(f.parameters, "packetization-mode=1") }

func (f fault) rtspCamera(tcp string) *cameratest.RTSPCamera {
	return &cameratest.RTSPCamera{SDP: cameratest.UntidySDP(f.encoding(), f.fmtp()), Packets: f.packets, Password: awkwardSecret, TCP: tcp}
}

func pulled(tcp string) sender {
	return func(t *testing.T, f fault, run func(codec.Stream)) func() bool {
		camera := f.rtspCamera(tcp)
		stream, err := rtsp.Pull("rtsp://admin:"+awkwardSecret+"@"+camera.Start(t)+"/live", "", "")
		require.NoError(t, err)
		run(stream)
		return func() bool { return camera.Open.Load() > 0 }
	}
}

func pushed(tcp string) sender {
	return func(t *testing.T, f fault, run func(codec.Stream)) func() bool {
		streams := make(chan codec.Stream, 1)
		server, err := rtsp.Listen("127.0.0.1:0", func(_, key string) (func(codec.Stream), error) {
			if key != awkwardSecret {
				return nil, fmt.Errorf("the key came as %q", key)
			}
			return func(stream codec.Stream) { streams <- stream }, nil
		})
		require.NoError(t, err)
		t.Cleanup(server.Close)
		camera := f.rtspCamera(tcp)
		camera.Push(t, rtsp.PublishURL(fmt.Sprint("127.0.0.1:", server.Port()), "odd", awkwardSecret))
		run(<-streams)
		return func() bool { return camera.Open.Load() > 0 }
	}
}

// rawTrack lets its packets go out as they are, where pion's own would mend their headers.
type rawTrack struct {
	*webrtc.TrackLocalStaticRTP
	writer webrtc.TrackLocalWriter
}

func (r *rawTrack) Bind(context webrtc.TrackLocalContext) (webrtc.RTPCodecParameters, error) {
	r.writer = context.WriteStream()
	return r.TrackLocalStaticRTP.Bind(context)
}

func newPeer(t *testing.T, video webrtc.RTPCodecCapability) *webrtc.PeerConnection {
	settings := webrtc.SettingEngine{LoggerFactory: &logging.DefaultLoggerFactory{}}
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	engine, interceptors := &webrtc.MediaEngine{}, &interceptor.Registry{}
	opus := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48000, Channels: 2}
	require.NoError(t, engine.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 109}, webrtc.RTPCodecTypeAudio))
	require.NoError(t, engine.RegisterCodec(
		webrtc.RTPCodecParameters{RTPCodecCapability: video, PayloadType: cameratest.OddPayloadType}, webrtc.RTPCodecTypeVideo))
	require.NoError(t, webrtc.ConfigureTWCCHeaderExtensionSender(engine, interceptors))
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(engine), webrtc.WithInterceptorRegistry(interceptors)).
		NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = peer.GracefulClose() })
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeAudio, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionSendonly})
	require.NoError(t, err)
	return peer
}

func overWebRTC(t *testing.T, f fault, run func(codec.Stream)) func() bool {
	server, err := rtc.Listen(rtc.Config{Host: "127.0.0.1"})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	video := webrtc.RTPCodecCapability{MimeType: "video/" + f.encoding(), ClockRate: 90000, SDPFmtpLine: f.fmtp()}
	peer, track := newPeer(t, video), &rawTrack{}
	track.TrackLocalStaticRTP, err = webrtc.NewTrackLocalStaticRTP(video, "video", "odd")
	require.NoError(t, err)
	sender, err := peer.AddTrack(track)
	require.NoError(t, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(t, err)
	require.NoError(t, peer.SetLocalDescription(offer))
	_, answer, stream, err := server.Publish(t.Context(), regexp.MustCompile(`(?m)^m=video`).ReplaceAllString(offer.SDP, "this is not SDP\r\n$0"))
	require.NoError(t, err)
	run(stream)
	require.NoError(t, peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer}))
	connected := func() bool { return peer.ConnectionState() == webrtc.PeerConnectionStateConnected }
	require.Eventually(t, connected, cameratest.Deadline, time.Millisecond)

	// What is sent before the far end is ready is lost, so padding goes first, until feedback shows that it is heard.
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		_, _, _ = sender.ReadRTCP()
	}()
	var lead uint16
	write := func(header rtp.Header, payload []byte) {
		header.SSRC += uint32(sender.GetParameters().Encodings[0].SSRC) - f.packets[0].SSRC
		header.PayloadType, header.SequenceNumber = cmp.Or(header.PayloadType, cameratest.OddPayloadType), header.SequenceNumber+lead
		_, err := track.writer.WriteRTP(&header, payload)
		require.NoError(t, err)
	}
	for waiting, deadline := true, time.After(cameratest.Deadline); waiting; lead++ {
		write(f.packets[0].Header, nil)
		select {
		case <-heard:
			waiting = false
		case <-time.After(50 * time.Millisecond):
		case <-deadline:
			require.FailNow(t, "no feedback came")
		}
	}
	for _, packet := range f.packets {
		write(packet.Header, packet.Payload)
	}
	return connected
}
