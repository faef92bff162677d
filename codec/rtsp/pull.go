package rtsp

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

const (
	// answerTimeout is how long a camera may take to accept a connection or answer a request.
	answerTimeout = 8 * time.Second
	// firstPacketTimeout is how long a transport may stay silent before the other is tried.
	firstPacketTimeout = 4 * time.Second
)

// Pull returns the stream of the camera at address. Each call of the stream is one connection, over
// TCP if the camera will and otherwise over UDP. A username or password that is not empty replaces
// the one in the address. No error holds a secret.
func Pull(address, username, password string) (codec.Stream, error) {
	target, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if username != "" || password != "" {
		if username == "" {
			username = target.User.Username()
		}
		if password == "" {
			password, _ = target.User.Password()
		}
		target.User = url.UserPassword(username, password)
	}

	var preferUDP atomic.Bool
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		udp := preferUDP.Load()
		first := &connection{target: target, udp: udp}
		err := first.run(ctx, deliver)
		if first.transportFailed(err) && ctx.Err() == nil && target.Scheme == "rtsp" {
			second := &connection{target: target, udp: !udp}
			if secondErr := second.run(ctx, deliver); second.heard.Load() {
				preferUDP.Store(!udp)
				err = secondErr
			} else if errors.Is(secondErr, errSilent) {
				err = secondErr
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return explain(err, target)
	}, nil
}

// connection is one attempt to play a camera over one transport.
type connection struct {
	target *url.URL
	udp    bool

	client      gortsplib.Client
	description sdp
	local, peer netip.Addr
	feed        *rtpvideo.Feed // set once the camera has described its video
	settingUp   *intake
	heard       atomic.Bool
}

// transportFailed reports whether the camera has video that did not come over this transport.
func (c *connection) transportFailed(err error) bool {
	return c.feed != nil && !c.heard.Load() && statusOf(err) != base.StatusUnauthorized
}

func (c *connection) run(ctx context.Context, deliver func(codec.AccessUnit)) error {
	protocol := gortsplib.ProtocolTCP
	if c.udp {
		protocol = gortsplib.ProtocolUDP
	}
	c.client = gortsplib.Client{
		Scheme: c.target.Scheme, Host: c.target.Host, Protocol: &protocol,
		ReadTimeout: answerTimeout, WriteTimeout: answerTimeout, InitialUDPReadTimeout: answerTimeout,
		UserAgent:     "mobilestorm",
		AnyPortEnable: true, // Some cameras name no server port. The tap still checks their address.
		DialContext:   c.dial,
		ListenPacket:  c.listen,
		OnResponse:    c.readDescription,
		OnPacketsLost: func(uint64) {}, // The feed reports loss.
		OnDecodeError: func(error) {},
	}
	if err := c.client.Start(); err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer c.client.Close()
	defer context.AfterFunc(ctx, c.client.Close)()

	if err := c.setUp(codec.Listener(ctx) != nil); err != nil {
		return err
	}
	watcher.Go(func() {
		_, err := c.client.Play(nil)
		if err == nil {
			silence := time.AfterFunc(firstPacketTimeout, func() {
				if !c.heard.Load() {
					c.feed.End(errSilent)
				}
			})
			defer silence.Stop()
			err = c.client.Wait()
		}
		c.feed.End(err)
	})
	return c.feed.Stream(ctx, deliver)
}

func (c *connection) setUp(wantSound bool) error {
	session, _, err := c.client.Describe((*base.URL)(c.target))
	if err != nil {
		return err
	}
	if _, err := c.description.video(); err != nil {
		return plainError{err}
	}
	var intakes []*intake
	c.feed, intakes = c.description.feed(c.target.Host, c.udp)
	intakes[0].push = func(packet *rtp.Packet) {
		c.heard.Store(true)
		c.feed.Push(packet)
	}
	if err := c.setUpTrack(session, intakes[0]); err != nil {
		return err
	}
	if wantSound && len(intakes) > 1 {
		if err := c.setUpTrack(session, intakes[1]); err != nil {
			slog.Warn("the camera refused to send its sound", "source", c.target.Host, "status", int(statusOf(err)))
		}
	}
	return nil
}

func (c *connection) setUpTrack(session *description.Session, track *intake) error {
	chosen := session.Medias[track.index]
	// gortsplib returns neither an address nor an error for a control attribute that is junk.
	if address, _ := chosen.URL(session.BaseURL); address == nil {
		chosen.Control = ""
	}
	c.settingUp = track
	if _, err := c.client.Setup(session.BaseURL, chosen, 0, 0); err != nil {
		return err
	}
	c.client.OnPacketRTCP(chosen, track.control)
	if !c.udp {
		c.client.OnPacketRTP(chosen, chosen.Formats[0], track.push)
	}
	return nil
}

// readDescription takes the answer to DESCRIBE, the only one before SETUP that is a success with a body.
func (c *connection) readDescription(response *base.Response) {
	if c.description.medias == nil && response.StatusCode == base.StatusOK && len(response.Body) > 0 {
		c.description = parseSDP(response.Body)
		response.Body = c.description.plain()
		response.Header["Content-Type"] = base.HeaderValue{"application/sdp"}
	}
}

func (c *connection) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		c.local, c.peer = hostOf(conn.LocalAddr()), hostOf(conn.RemoteAddr())
	}
	return conn, err
}

// listen opens the UDP port that gortsplib has chosen, but only on the address that faces the camera.
func (c *connection) listen(_, address string) (net.PacketConn, error) {
	wanted, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(c.local, uint16(wanted.Port))))
	if err != nil {
		return nil, err
	}
	if wanted.Port%2 != 0 {
		return conn, nil // RTCP
	}
	track := c.settingUp
	return newTap(conn, func(from netip.AddrPort, packet *rtp.Packet) {
		if from.Addr() == c.peer {
			track.datagram(packet)
		}
	}), nil
}
