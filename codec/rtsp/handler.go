package rtsp

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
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
	camera  string
	attach  func(codec.Stream)
	track   *media
	index   int              // of the track among those announced
	ports   []netip.AddrPort // where each track comes from over UDP, in the order of SETUP
	feed    *rtpvideo.Feed   // from RECORD on
	source  netip.AddrPort
	release func() bool
}

// handler answers gortsplib's calls, which come from one goroutine for each session.
type handler struct {
	gate    Gate
	closing context.Context
	close   context.CancelFunc
	senders sync.Map // netip.AddrPort to *publisher
}

func newHandler(gate Gate) *handler {
	closing, cancel := context.WithCancel(context.Background())
	return &handler{gate: gate, closing: closing, close: cancel}
}

func status(code base.StatusCode) *base.Response { return &base.Response{StatusCode: code} }

// OnRequest reads a description before gortsplib can refuse it.
func (*handler) OnRequest(conn *gortsplib.ServerConn, request *base.Request) {
	if request.Method == base.Announce {
		description := parseSDP(request.Body)
		conn.SetUserData(description)
		request.Body = description.plain()
		request.Header["Content-Type"] = base.HeaderValue{"application/sdp"}
	}
}

// OnAnnounce asks the gate, and chooses the track.
func (h *handler) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	camera := strings.Trim(ctx.Path, "/")
	attach, err := h.gate(camera, keyOf(ctx))
	if err != nil {
		// With no error the connection stays open, for a client that sends its password only when asked.
		return &base.Response{
			StatusCode: base.StatusUnauthorized,
			Header:     base.Header{"WWW-Authenticate": {`Basic realm="mobilestorm"`}},
		}, nil
	}
	description := ctx.Conn.UserData().(sdp)
	index, err := description.video()
	if err != nil {
		slog.Warn("refused an RTSP publisher", "camera", camera, "reason", err)
		return status(base.StatusUnsupportedMediaType), err
	}
	ctx.Session.SetUserData(&publisher{camera: camera, attach: attach, track: description.medias[index], index: index})
	return status(base.StatusOK), nil
}

func keyOf(ctx *gortsplib.ServerHandlerOnAnnounceCtx) string {
	if query, _ := url.ParseQuery(ctx.Query); query.Has("key") {
		return query.Get("key")
	}
	var login headers.Authorization
	if login.Unmarshal(ctx.Request.Header["Authorization"]) != nil {
		return ""
	}
	return login.BasicPass
}

// OnSetup notes where a track will come from.
func (*handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	p, announced := ctx.Session.UserData().(*publisher)
	if !announced {
		return status(base.StatusMethodNotAllowed), nil, errors.New("SETUP without ANNOUNCE")
	}
	var source netip.AddrPort
	var transports headers.Transports
	_ = transports.Unmarshal(ctx.Request.Header["Transport"]) // gortsplib has already done so without error.
	for _, transport := range transports {
		if transport.ClientPorts != nil && !source.IsValid() {
			source = netip.AddrPortFrom(hostOf(ctx.Conn.NetConn().RemoteAddr()), uint16(transport.ClientPorts[0]))
		}
	}
	p.ports = append(p.ports, source)
	return status(base.StatusOK), nil, nil
}

// OnRecord hands the publisher's stream over.
func (h *handler) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	session := ctx.Session
	p := session.UserData().(*publisher)
	chosen := session.AnnouncedDescription().Medias[p.index]
	udp := session.Transport().Protocol == gortsplib.ProtocolUDP
	p.feed = p.track.feed(p.camera, udp)
	if udp {
		p.source = p.ports[slices.Index(session.Medias(), chosen)]
		h.senders.Store(p.source, p)
	} else {
		session.OnPacketRTP(chosen, chosen.Formats[0], p.feed.Push)
	}
	// A session cannot close while it waits to push to a stream that nobody has run.
	p.release = context.AfterFunc(h.closing, func() { p.feed.End(errClosing) })
	p.attach(func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		defer session.Close()
		return p.feed.Stream(ctx, deliver)
	})
	return status(base.StatusOK), nil
}

// route passes a datagram to the publisher that it came from.
func (h *handler) route(from netip.AddrPort, packet *rtp.Packet) {
	if found, ok := h.senders.Load(from); ok {
		if p := found.(*publisher); packet.PayloadType == p.track.payloadType {
			p.feed.Push(packet)
		}
	}
}

// OnSessionClose ends the stream.
func (h *handler) OnSessionClose(ctx *gortsplib.ServerHandlerOnSessionCloseCtx) {
	p, announced := ctx.Session.UserData().(*publisher)
	if !announced || p.feed == nil {
		return
	}
	p.release()
	if is[liberrors.ErrServerSessionTornDown](ctx.Error) {
		p.feed.End(errStopped)
	} else {
		p.feed.End(errGone)
	}
	time.AfterFunc(udpPatience, func() { h.senders.CompareAndDelete(p.source, p) })
}

// OnPacketsLost keeps gortsplib from logging what the feed reports.
func (*handler) OnPacketsLost(*gortsplib.ServerHandlerOnPacketsLostCtx) {}

// OnDecodeError keeps gortsplib from logging each packet that it cannot read.
func (*handler) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx) {}
