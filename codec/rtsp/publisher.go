package rtsp

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/headers"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

var (
	errStopped = errors.New("the camera stopped publishing")
	errGone    = errors.New("the camera's connection was lost")
	errClosing = errors.New("the RTSP server is closing")
)

// publisher is a session whose ANNOUNCE was accepted.
type publisher struct {
	camera      string
	attach      func(codec.Stream)
	description sdp
	ports       []netip.AddrPort // where each track comes from over UDP, in the order of SETUP
	feed        *rtpvideo.Feed   // from RECORD on
	routes      map[netip.AddrPort]*intake
	release     func() bool
}

// OnAnnounce asks the gate, and looks for video.
func (h *handler) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	c := clientOf(ctx.Conn)
	camera, key := h.credentials(c, ctx.Path, ctx.Query, ctx.Request)
	attach, err := h.gate(camera, key)
	if err != nil {
		return h.refusal(c, err), nil
	}
	if ctx.Session.UserData() != nil {
		return status(base.StatusMethodNotValidInThisState), errors.New("a reader cannot publish")
	}
	description := c.announced
	if _, err := description.video(); err != nil {
		slog.Warn("refused an RTSP publisher", "camera", camera, "reason", err)
		return status(base.StatusUnsupportedMediaType), err
	}
	ctx.Session.SetUserData(&publisher{camera: camera, attach: attach, description: description, routes: map[netip.AddrPort]*intake{}})
	return status(base.StatusOK), nil
}

// notePort notes where a track will come from.
func (p *publisher) notePort(ctx *gortsplib.ServerHandlerOnSetupCtx) {
	var source netip.AddrPort
	var transports headers.Transports
	_ = transports.Unmarshal(ctx.Request.Header["Transport"]) // gortsplib has already done so without error.
	for _, transport := range transports {
		if transport.ClientPorts != nil && !source.IsValid() {
			source = netip.AddrPortFrom(hostOf(ctx.Conn.NetConn().RemoteAddr()), uint16(transport.ClientPorts[0]))
		}
	}
	p.ports = append(p.ports, source)
}

// OnRecord hands the publisher's stream over.
func (h *handler) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	session := ctx.Session
	p := session.UserData().(*publisher)
	udp := session.Transport().Protocol == gortsplib.ProtocolUDP
	var intakes []*intake
	p.feed, intakes = p.description.feed(p.camera, udp)
	for _, track := range intakes {
		announced := session.AnnouncedDescription().Medias[track.index]
		session.OnPacketRTCP(announced, track.control)
		if udp {
			source := p.ports[slices.Index(session.Medias(), announced)]
			p.routes[source] = track
			h.senders.Store(source, track)
		} else {
			session.OnPacketRTP(announced, announced.Formats[0], track.push)
		}
	}
	// A session cannot close while it waits to push to a stream that nobody has run.
	p.release = context.AfterFunc(h.closing, func() { p.feed.End(errClosing) })
	p.attach(func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		defer session.Close()
		return p.feed.Stream(ctx, deliver)
	})
	return status(base.StatusOK), nil
}

// route passes a datagram to the track that it came from.
func (h *handler) route(from netip.AddrPort, packet *rtp.Packet) {
	if track, ok := h.senders.Load(from); ok {
		track.(*intake).datagram(packet)
	}
}

func (h *handler) endPublisher(p *publisher, cause error) {
	if p.feed == nil {
		return
	}
	p.release()
	if is[liberrors.ErrServerSessionTornDown](cause) {
		p.feed.End(errStopped)
	} else {
		p.feed.End(errGone)
	}
	time.AfterFunc(udpPatience, func() {
		for source, track := range p.routes {
			h.senders.CompareAndDelete(source, track)
		}
	})
}
