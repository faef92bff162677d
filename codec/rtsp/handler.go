package rtsp

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
)

var errReaderLeft = errors.New("the reader has gone")

// handler answers gortsplib's calls, which come one at a time for each connection and its session.
// A session's user data is a *publisher or a *reader.
type handler struct {
	server   *gortsplib.Server
	gate     Gate
	readGate atomic.Pointer[ReadGate]
	keyring  atomic.Pointer[Keyring]
	closing  context.Context
	close    context.CancelFunc
	running  sync.WaitGroup
	senders  sync.Map // netip.AddrPort to *intake
}

// client is what a connection has asked for so far.
type client struct {
	// nonce ties a Digest login to this connection.
	nonce     string
	announced sdp
	// described waits for a session to take it over, and starting for PLAY's response.
	described, starting *reader
}

func clientOf(conn *gortsplib.ServerConn) *client { return conn.UserData().(*client) }

func (c *client) forgetDescribed() {
	if c.described != nil {
		c.described.stop(errReaderLeft)
		c.described = nil
	}
}

func newHandler(gate Gate) *handler {
	closing, cancel := context.WithCancel(context.Background())
	return &handler{gate: gate, closing: closing, close: cancel}
}

func status(code base.StatusCode) *base.Response { return &base.Response{StatusCode: code} }

// OnConnOpen starts on a client.
func (*handler) OnConnOpen(ctx *gortsplib.ServerHandlerOnConnOpenCtx) {
	ctx.Conn.SetUserData(&client{nonce: rand.Text()})
}

// OnConnClose ends a reading that never got a session.
func (*handler) OnConnClose(ctx *gortsplib.ServerHandlerOnConnCloseCtx) {
	clientOf(ctx.Conn).forgetDescribed()
}

// OnRequest reads a description before gortsplib can refuse it.
func (*handler) OnRequest(conn *gortsplib.ServerConn, request *base.Request) {
	if request.Method == base.Announce {
		description := parseSDP(request.Body)
		clientOf(conn).announced = description
		request.Body = description.plain()
		request.Header["Content-Type"] = base.HeaderValue{"application/sdp"}
	}
}

// OnDescribe asks the gate, and starts the reading, for only its first picture can describe it.
func (h *handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admitReader(clientOf(ctx.Conn), ctx.Path, ctx.Query, ctx.Request)
}

func (h *handler) admitReader(c *client, path, query string, request *base.Request) (*base.Response, *gortsplib.ServerStream, error) {
	c.forgetDescribed()
	gate := h.readGate.Load()
	if gate == nil {
		return h.refusal(c, nil), nil, nil
	}
	reading, err := (*gate)(h.credentials(c, path, query, request))
	if err != nil {
		return h.refusal(c, err), nil, nil
	}
	if c.described, err = h.startReader(reading); err != nil {
		return status(base.StatusServiceUnavailable), nil, err
	}
	return status(base.StatusOK), c.described.stream, nil
}

// OnSetup adds a track to a publisher's session or a reader's.
func (h *handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	switch party := ctx.Session.UserData().(type) {
	case *publisher:
		party.notePort(ctx)
		return status(base.StatusOK), nil, nil
	case *reader:
		return status(base.StatusOK), party.stream, nil
	}
	c := clientOf(ctx.Conn)
	if c.described == nil { // It had the description over another connection.
		if response, stream, err := h.admitReader(c, ctx.Path, ctx.Query, ctx.Request); stream == nil {
			return response, nil, err
		}
	}
	r := c.described
	c.described = nil
	ctx.Session.SetUserData(r)
	return status(base.StatusOK), r.stream, nil
}

// OnPlay leaves the start to OnResponse, for gortsplib drops what is written until this has returned.
func (*handler) OnPlay(ctx *gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	if ctx.Session.State() == gortsplib.ServerSessionStatePrePlay {
		clientOf(ctx.Conn).starting = ctx.Session.UserData().(*reader)
	}
	return status(base.StatusOK), nil
}

// OnResponse mends a description's base address, and starts the reader whose PLAY is being answered.
func (*handler) OnResponse(conn *gortsplib.ServerConn, response *base.Response) {
	// Players disagree on how a track's name joins an address with a query: GStreamer loses the path.
	// The connection has been admitted, so it needs the key no more.
	for i, address := range response.Header["Content-Base"] {
		if path, _, found := strings.Cut(address, "?"); found {
			response.Header["Content-Base"][i] = strings.TrimSuffix(path, "/") + "/"
		}
	}
	if c := clientOf(conn); c.starting != nil {
		close(c.starting.playing)
		c.starting = nil
	}
}

// OnStreamWriteError cuts off a reader whose queue is full, since it would get broken pictures.
func (*handler) OnStreamWriteError(ctx *gortsplib.ServerHandlerOnStreamWriteErrorCtx) {
	ctx.Session.UserData().(*reader).stop(errTooSlow)
}

// OnSessionClose ends a publisher's stream or a reading.
func (h *handler) OnSessionClose(ctx *gortsplib.ServerHandlerOnSessionCloseCtx) {
	switch party := ctx.Session.UserData().(type) {
	case *publisher:
		h.endPublisher(party, ctx.Error)
	case *reader:
		party.stop(errReaderLeft)
	}
}

// OnPacketsLost keeps gortsplib from logging what the feed reports.
func (*handler) OnPacketsLost(*gortsplib.ServerHandlerOnPacketsLostCtx) {}

// OnDecodeError keeps gortsplib from logging each packet that it cannot read.
func (*handler) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx) {}
