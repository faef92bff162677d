package rtc

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	baseline = offered(102, webrtc.MimeTypeH264, "packetization-mode=1;profile-level-id=42e01f")
	high     = offered(104, webrtc.MimeTypeH264, "packetization-mode=1;profile-level-id=64001f")
	vp8      = offered(96, webrtc.MimeTypeVP8, "")
	vp9      = offered(98, webrtc.MimeTypeVP9, "")
	h265     = offered(49, webrtc.MimeTypeH265, "")
)

func offered(payloadType webrtc.PayloadType, mimeType, parameters string) webrtc.RTPCodecParameters {
	return webrtc.RTPCodecParameters{
		PayloadType:        payloadType,
		RTPCodecCapability: webrtc.RTPCodecCapability{MimeType: mimeType, ClockRate: 90000, SDPFmtpLine: parameters},
	}
}

func serve(t testing.TB) *Server {
	server, err := Listen(Config{Host: "127.0.0.1"})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

func await[T any](t testing.TB, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(cameratest.Deadline):
		require.FailNow(t, "timed out")
	}
	return value
}

// lossySocket loses every tenth RTP packet in each direction, while it is told to.
type lossySocket struct {
	net.PacketConn
	losing        atomic.Bool
	packets, lost atomic.Int32
}

func (s *lossySocket) loses(datagram []byte) bool {
	isRTP := len(datagram) > 12 && datagram[0]>>6 == 2 && (datagram[1] < 192 || datagram[1] > 223) // RFC 5761, 4
	if !isRTP || !s.losing.Load() || s.packets.Add(1)%10 != 0 {
		return false
	}
	s.lost.Add(1)
	return true
}

func (s *lossySocket) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if s.loses(datagram) {
		return len(datagram), nil
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s *lossySocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		if size, from, err := s.PacketConn.ReadFrom(buffer); err != nil || !s.loses(buffer[:size]) {
			return size, from, err
		}
	}
}

// peer stands in for a browser.
type peer struct {
	*webrtc.PeerConnection
	socket    *lossySocket
	connected chan struct{}
}

func newPeer(t testing.TB, network webrtc.NetworkType, formats ...webrtc.RTPCodecParameters) *peer {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	require.NoError(t, socket.SetReadBuffer(socketBuffer))
	p := &peer{socket: &lossySocket{PacketConn: socket}, connected: make(chan struct{}, 1)}
	settings := webrtc.SettingEngine{LoggerFactory: &logging.DefaultLoggerFactory{}}
	mux := webrtc.NewICEUDPMux(settings.LoggerFactory.NewLogger(""), p.socket)
	if network == webrtc.NetworkTypeUDP4 {
		settings.SetICEUDPMux(mux)
	}
	settings.SetNetworkTypes([]webrtc.NetworkType{network})
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetRemoteIPFilter(net.IP.IsLoopback)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetSRTPReplayProtectionWindow(replayWindow)
	engine := &webrtc.MediaEngine{}
	for _, format := range formats {
		require.NoError(t, engine.RegisterCodec(format, webrtc.RTPCodecTypeVideo))
	}
	opus := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48000, Channels: 2}
	require.NoError(t, engine.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 109}, webrtc.RTPCodecTypeAudio))

	p.PeerConnection, err = webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(engine)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = p.GracefulClose(), mux.Close() })
	p.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateConnected {
			close(p.connected)
		}
	})
	return p
}

func (p *peer) add(t testing.TB, kind webrtc.RTPCodecType, direction webrtc.RTPTransceiverDirection) *peer {
	_, err := p.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: direction})
	require.NoError(t, err)
	return p
}

func (p *peer) offer(t testing.TB) string {
	offer, err := p.CreateOffer(nil)
	require.NoError(t, err)
	require.NoError(t, p.SetLocalDescription(offer))
	return offer.SDP
}

func (p *peer) connect(t testing.TB, answer string) {
	require.NoError(t, p.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer}))
	await(t, p.connected)
}
