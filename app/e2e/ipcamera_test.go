package e2e

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// ipCamera is an RTSP server that passes on what FFmpeg loops into it, to those who know its password.
type ipCamera struct {
	url                string
	username, password string
	server             *gortsplib.Server
	stream             atomic.Pointer[gortsplib.ServerStream]
	unplug             func()
}

func startIPCamera(tb testing.TB, file, username, password string) *ipCamera {
	return startIPCameraOn(tb, "127.0.0.1", file, username, password)
}

func startIPCameraOn(tb testing.TB, host, file, username, password string) *ipCamera {
	listener, err := net.Listen("tcp", host+":0")
	require.NoError(tb, err)
	c := &ipCamera{url: "rtsp://" + listener.Addr().String() + "/live", username: username, password: password}
	c.server = &gortsplib.Server{
		Handler: c, RTSPAddress: listener.Addr().String(),
		Listen: func(string, string) (net.Listener, error) { return listener, nil },
	}
	require.NoError(tb, c.server.Start())
	c.unplug = sync.OnceFunc(c.server.Close)
	tb.Cleanup(c.unplug)
	start(tb, nil, "ffmpeg", "-v", "error", "-nostdin", "-re", "-stream_loop", "-1", "-i", file,
		"-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", c.url)
	waitFor(tb, "the camera to have video", func() bool { return c.stream.Load() != nil })
	return c
}

func statusOK() *base.Response { return &base.Response{StatusCode: base.StatusOK} }

func (c *ipCamera) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	stream := &gortsplib.ServerStream{Server: c.server, Desc: ctx.Description}
	defer c.stream.Store(stream)
	return statusOK(), stream.Initialize()
}

func (c *ipCamera) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	ctx.Session.OnPacketRTPAny(func(media *description.Media, _ format.Format, packet *rtp.Packet) {
		_ = c.stream.Load().WritePacketRTP(media, packet)
	})
	return statusOK(), nil
}

func (c *ipCamera) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if c.username != "" && !ctx.Conn.VerifyCredentials(ctx.Request, c.username, c.password) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	return statusOK(), c.stream.Load(), nil
}

func (c *ipCamera) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if ctx.Session.State() == gortsplib.ServerSessionStatePreRecord {
		return statusOK(), nil, nil
	}
	return statusOK(), c.stream.Load(), nil
}

func (c *ipCamera) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return statusOK(), nil
}
