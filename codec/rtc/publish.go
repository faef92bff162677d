package rtc

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/twcc"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

const (
	// keyInterval is the GOP length that publishers are asked for. Browsers send key units only on request.
	keyInterval = time.Second
	// nackInterval and resendPatience give a lost packet several chances to come again.
	nackInterval   = 40 * time.Millisecond
	resendPatience = 300 * time.Millisecond
)

// Publish answers a WHIP offer. The stream is to be run once, and the session ends with it. ctx covers
// only the answering.
func (s *Server) Publish(ctx context.Context, offer string) (id, answer string, stream codec.Stream, err error) {
	parsed, err := parseOffer(offer, sdp.DirectionRecvOnly)
	if err != nil {
		return "", "", nil, err
	}
	formats := preferred(parsed.formats)
	settings := s.network.settings
	settings.SetReceiveMTU(maxDatagram)
	session, err := newSession(settings, formats, configureReceiving)
	if err != nil {
		return "", "", nil, err
	}

	p := &publisher{session: session, keyWanted: make(chan struct{}, 1)}
	p.feed = rtpvideo.NewFeed(rtpvideo.Track{
		Codec: formats[0].codec, Patience: resendPatience, RequestKey: p.wantKey, Source: "WebRTC",
		ParameterSets: rtpvideo.ParameterSets(formats[0].SDPFmtpLine),
		Sound:         &codec.SoundFormat{Codec: codec.Opus, Rate: codec.OpusRate, Channels: 2},
	})
	context.AfterFunc(session.ctx, func() { p.feed.End(context.Cause(session.ctx)) })
	session.peer.OnTrack(p.receive)
	if answer, err = s.accept(ctx, session, parsed, p.requestKeys); err != nil {
		return "", "", nil, err
	}
	return session.id, answer, func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		defer session.end(errClosing)
		return p.feed.Stream(ctx, deliver)
	}, nil
}

// preferred keeps the formats of the offered codec that the most viewers and nodes can decode.
func preferred(formats []format) []format {
	for _, name := range []string{codec.H264, codec.VP8} {
		if chosen := only(formats, name); len(chosen) > 0 {
			return chosen
		}
	}
	return formats
}

// configureReceiving asks for lost packets, and sends the feedback that lets a browser raise its bit rate.
// The video orientation extension is left out, so that a phone turns its picture upright before encoding it.
func configureReceiving(engine *webrtc.MediaEngine, interceptors *interceptor.Registry) error {
	generator, err := nack.NewGeneratorInterceptor(
		nack.GeneratorInterval(nackInterval), nack.GeneratorMaxNacksPerPacket(uint16(resendPatience/nackInterval)))
	if err != nil {
		return err
	}
	interceptors.Add(generator)
	return webrtc.ConfigureTWCCSenderWithOptions(engine, interceptors, twcc.WithLoggerFactory(quiet))
}

type publisher struct {
	session   *session
	feed      *rtpvideo.Feed
	video     atomic.Pointer[webrtc.TrackRemote]
	sound     atomic.Pointer[webrtc.TrackRemote]
	keyWanted chan struct{}
}

// receive reads one of the peer's tracks, on a goroutine of pion's, until the session closes.
func (p *publisher) receive(track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver) {
	first, push, report := &p.video, p.feed.Push, p.feed.ReportVideo
	if track.Kind() == webrtc.RTPCodecTypeAudio {
		first, push, report = &p.sound, p.feed.PushSound, p.feed.ReportSound
	}
	if !first.CompareAndSwap(nil, track) {
		go drain(receiver.Read)
		drain(track.Read)
		return
	}
	go passReports(receiver, uint32(track.SSRC()), report)
	passPackets(track, push)
	if track.Kind() == webrtc.RTPCodecTypeVideo {
		p.session.end(errHungUp)
	}
}

// passPackets reads RTP until the session closes. A packet of a type that was not agreed counts as padding.
func passPackets(track *webrtc.TrackRemote, push func(*rtp.Packet)) {
	for buffer := make([]byte, maxDatagram); ; {
		size, _, err := track.Read(buffer)
		foreign := errors.Is(err, webrtc.ErrCodecNotFound)
		if err != nil && !foreign {
			return
		}
		var packet rtp.Packet
		if packet.Unmarshal(bytes.Clone(buffer[:size])) != nil {
			continue
		}
		if foreign {
			packet.Payload = nil
		}
		push(&packet)
	}
}

// passReports reads RTCP until the session closes. A compound packet may hold other tracks' reports too.
func passReports(receiver *webrtc.RTPReceiver, ssrc uint32, report func(*rtcp.SenderReport)) {
	for buffer := make([]byte, 1500); ; {
		size, _, err := receiver.Read(buffer)
		if err != nil {
			return
		}
		packets, _ := rtcp.Unmarshal(buffer[:size]) // The next report will do.
		for _, packet := range packets {
			if sent, ok := packet.(*rtcp.SenderReport); ok && sent.SSRC == ssrc {
				report(sent)
			}
		}
	}
}

func (p *publisher) wantKey() {
	select {
	case p.keyWanted <- struct{}{}:
	default:
	}
}

// requestKeys sends a picture loss indication (RFC 4585, 6.3.1) regularly and after a loss.
func (p *publisher) requestKeys() {
	for {
		select {
		case <-time.After(keyInterval):
		case <-p.keyWanted:
		case <-p.session.ctx.Done():
			return
		}
		if track := p.video.Load(); track != nil {
			// A request that is lost is made good by the next.
			_ = p.session.peer.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: uint32(track.SSRC())}})
		}
	}
}
