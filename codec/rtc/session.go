package rtc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"
)

// connectTimeout is how long a peer has to connect once it has our answer.
const connectTimeout = 15 * time.Second

var (
	errNeverConnected = errors.New("WebRTC did not connect; check that no firewall blocks the WebRTC port")
	errLost           = errors.New("the WebRTC connection was lost")
)

// session is one peer connection.
type session struct {
	id        string
	peer      *webrtc.PeerConnection
	ctx       context.Context // ends with the session, and its cause says why
	end       context.CancelCauseFunc
	connected chan struct{}
}

// newSession prepares to use the given formats. configure adds the RTCP feedback that its direction needs.
func newSession(
	settings webrtc.SettingEngine, formats []format, configure func(*webrtc.MediaEngine, *interceptor.Registry) error,
) (*session, error) {
	engine, interceptors := &webrtc.MediaEngine{}, &interceptor.Registry{}
	for _, f := range formats {
		if err := engine.RegisterCodec(f.RTPCodecParameters, webrtc.RTPCodecTypeVideo); err != nil {
			return nil, badOffer(err)
		}
	}
	engine.RegisterFeedback(webrtc.RTCPFeedback{Type: webrtc.TypeRTCPFBNACK}, webrtc.RTPCodecTypeVideo)
	engine.RegisterFeedback(webrtc.RTCPFeedback{Type: webrtc.TypeRTCPFBNACK, Parameter: "pli"}, webrtc.RTPCodecTypeVideo)
	// Sound is accepted and ignored: a refused first track would take the bundle's transport with it.
	opus := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48000, Channels: 2}
	if err := errors.Join(
		engine.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 111}, webrtc.RTPCodecTypeAudio),
		webrtc.ConfigureRTCPReports(interceptors),
		configure(engine, interceptors),
	); err != nil {
		return nil, fmt.Errorf("prepare a WebRTC session: %w", err)
	}
	return openSession(settings, engine, interceptors)
}

func openSession(settings webrtc.SettingEngine, engine *webrtc.MediaEngine, interceptors *interceptor.Registry) (*session, error) {
	peer, err := webrtc.NewAPI(
		webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(engine), webrtc.WithInterceptorRegistry(interceptors),
	).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return nil, fmt.Errorf("open a WebRTC session: %w", err)
	}

	opened := &session{id: rand.Text(), peer: peer, connected: make(chan struct{})}
	opened.ctx, opened.end = context.WithCancelCause(context.Background())
	markConnected := sync.OnceFunc(func() { close(opened.connected) })
	peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			markConnected()
		case webrtc.PeerConnectionStateFailed:
			opened.end(errLost)
		case webrtc.PeerConnectionStateClosed:
			opened.end(errHungUp)
		default:
		}
	})
	return opened, nil
}

// accept answers an offer, and runs work once the peer has connected. On failure it closes the session.
func (s *Server) accept(ctx context.Context, session *session, offer offer, work func()) (answer string, err error) {
	if answer, err = s.answer(ctx, session.peer, offer); err == nil {
		err = s.start(session, func() {
			select {
			case <-session.connected:
				work()
			case <-time.After(connectTimeout):
				session.end(errNeverConnected)
			case <-session.ctx.Done():
			}
		})
	}
	if err != nil {
		session.close()
		return "", err
	}
	return answer, nil
}

func (s *Server) answer(ctx context.Context, peer *webrtc.PeerConnection, offer offer) (string, error) {
	if err := peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer.text}); err != nil {
		return "", badOffer(err)
	}
	answer, err := peer.CreateAnswer(nil)
	if err != nil {
		return "", badOffer(err)
	}
	gathered := webrtc.GatheringCompletePromise(peer)
	if err := peer.SetLocalDescription(answer); err != nil {
		return "", badOffer(err)
	}
	select {
	case <-gathered:
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	candidates, err := s.network.candidates()
	if err != nil {
		return "", err
	}
	return withCandidates(answer.SDP, candidates)
}

// withCandidates puts the complete list of candidates into each track of an answer that was not refused.
func withCandidates(answer string, candidates []string) (string, error) {
	var description sdp.SessionDescription
	if err := description.UnmarshalString(answer); err != nil {
		return "", badOffer(err) // Only text copied from the offer can be at fault.
	}
	for _, media := range description.MediaDescriptions {
		if media.MediaName.Port.Value == 0 {
			continue
		}
		media.Attributes = slices.DeleteFunc(media.Attributes, func(a sdp.Attribute) bool {
			return a.IsICECandidate() || a.Key == sdp.AttrKeyEndOfCandidates
		})
		for _, candidate := range candidates {
			media.WithValueAttribute(sdp.AttrKeyCandidate, candidate)
		}
		media.WithPropertyAttribute(sdp.AttrKeyEndOfCandidates)
	}
	text, err := description.Marshal()
	return string(text), err
}

func (s *session) close() {
	s.end(errClosing)
	_ = s.peer.GracefulClose() // The peer may be gone already.
}

// drain reads until the session closes. Pion gives and acts on feedback only for what is read.
func drain(read func([]byte) (int, interceptor.Attributes, error)) {
	buffer := make([]byte, 1500)
	for {
		if _, _, err := read(buffer); err != nil {
			return
		}
	}
}
