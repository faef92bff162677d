package cameratest

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/conn"
	"github.com/bluenviron/gortsplib/v5/pkg/headers"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// OddPayloadType is that of every simulated camera's video.
const OddPayloadType = 37

var loopback = net.IPv4(127, 0, 0, 1)

// Sprop is the parameter of an SDP that holds H.264 parameter sets.
func Sprop(sets ...[]byte) string {
	var encoded []string
	for _, set := range sets {
		encoded = append(encoded, base64.StdEncoding.EncodeToString(set))
	}
	return "sprop-parameter-sets=" + strings.Join(encoded, ",")
}

// UntidySDP has metadata and sound first, video on an odd payload type, and lines that are junk.
func UntidySDP(encoding, parameters string) string {
	return fmt.Sprintf(`v=0
o=- camera
this is not SDP
a=control:%%%%
m=application 0 RTP/AVP 107
a=control:metadata
m=audio 0 RTP/AVP 97
a=rtpmap:97 MPEG4-GENERIC/oops
a=fmtp:97 config=zz
a=control:sound
m=video 0 RTP/AVP %[1]d
a=rtpmap:%[1]d %[2]s/90000
a=fmtp:%[1]d %[3]s
a=control:picture
`, OddPayloadType, strings.ToLower(encoding), parameters)
}

// RTSPCamera sends its packets as they are, and as fast as it can. It is pulled from at /live, or it pushes.
type RTSPCamera struct {
	SDP      string
	Packets  []*rtp.Packet
	Password string
	// What it does when asked for a transport: "" serves it, "refuse" and "ignore" do not.
	TCP, UDP string
	HangUp   bool // after the packets
	Mute     bool // answers nothing

	// Connections counts all that there have been, and Open those that the far end has not closed.
	Connections, Open atomic.Int32
}

// Start returns the camera's host and port.
func (c *RTSPCamera) Start(t testing.TB) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			c.Connections.Add(1)
			c.Open.Add(1)
			running.Go(func() { c.serve(client) })
		}
	})
	return listener.Addr().String()
}

func (c *RTSPCamera) serve(client net.Conn) {
	defer c.Open.Add(-1)
	defer func() { _ = client.Close() }()
	rtsp := conn.NewConn(bufio.NewReader(client), client)
	var transport headers.Transport
	for {
		message, err := rtsp.Read()
		if err != nil {
			return
		}
		request, isRequest := message.(*base.Request)
		if !isRequest || c.Mute {
			continue
		}
		response := c.answer(request, &transport)
		response.Header["CSeq"] = request.Header["CSeq"]
		_ = rtsp.WriteResponse(response)
		if request.Method == base.Play && c.attitude(transport) == "" {
			c.play(rtsp, transport)
			if c.HangUp {
				return
			}
		}
	}
}

func (c *RTSPCamera) attitude(transport headers.Transport) string {
	if transport.Protocol == headers.TransportProtocolTCP {
		return c.TCP
	}
	return c.UDP
}

func (c *RTSPCamera) answer(request *base.Request, transport *headers.Transport) *base.Response {
	response := &base.Response{StatusCode: base.StatusOK, Header: base.Header{}}
	digest := []auth.VerifyMethod{auth.VerifyMethodDigestMD5}
	switch {
	case c.Password != "" && auth.Verify(request, "admin", c.Password, digest, "camera", "nonce") != nil:
		response.StatusCode = base.StatusUnauthorized
		response.Header["WWW-Authenticate"] = auth.GenerateWWWAuthenticate(digest, "camera", "nonce")
	case request.Method == base.Describe && request.URL.Path != "/live",
		request.Method == base.Setup && !strings.HasSuffix(request.URL.String(), "/picture"):
		response.StatusCode = base.StatusNotFound
	case request.Method == base.Describe:
		response.Body = []byte(c.SDP)
	case request.Method == base.Setup:
		if transport.Unmarshal(request.Header["Transport"]) != nil || c.attitude(*transport) == "refuse" {
			response.StatusCode = base.StatusUnsupportedTransport
		}
		response.Header["Transport"], response.Header["Session"] = transport.Marshal(), base.HeaderValue{"1"}
	}
	return response
}

func (c *RTSPCamera) play(rtsp *conn.Conn, transport headers.Transport) {
	if transport.ClientPorts == nil {
		c.interleave(rtsp, 0)
	} else if socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback}); err == nil {
		c.sendDatagrams(socket, transport.ClientPorts[0])
		_ = socket.Close()
	}
}

func (c *RTSPCamera) interleave(rtsp *conn.Conn, channel int) {
	c.send(func(packet []byte) {
		_ = rtsp.WriteInterleavedFrame(&base.InterleavedFrame{Channel: channel, Payload: packet}, make([]byte, len(packet)+4))
	})
}

func (c *RTSPCamera) sendDatagrams(socket *net.UDPConn, port int) {
	c.send(func(packet []byte) { _, _ = socket.WriteToUDP(packet, &net.UDPAddr{IP: loopback, Port: port}) })
}

// send gives the video's payload type to each packet that has none.
func (c *RTSPCamera) send(write func([]byte)) {
	for _, packet := range c.Packets {
		typed := *packet
		typed.PayloadType = cmp.Or(packet.PayloadType, OddPayloadType)
		data, _ := typed.Marshal()
		write(data)
	}
}

// Push publishes an [UntidySDP] and the packets to a server on loopback, by the transport that the camera does not refuse.
// The connection then stays up until the server closes it.
func (c *RTSPCamera) Push(t testing.TB, address string) {
	target, err := base.ParseURL(address)
	require.NoError(t, err)
	server, err := net.Dial("tcp", target.Host)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	rtsp := conn.NewConn(bufio.NewReader(server), server)
	header := base.Header{"CSeq": {"1"}, "Content-Type": {"application/sdp"}}
	ask := func(method base.Method, track, body string) *base.Response {
		url, err := base.ParseURL(address + track)
		require.NoError(t, err)
		require.NoError(t, rtsp.WriteRequest(&base.Request{Method: method, URL: url, Header: maps.Clone(header), Body: []byte(body)}))
		response, err := rtsp.ReadResponse()
		require.NoError(t, err)
		require.Equal(t, base.StatusOK, response.StatusCode, method)
		return response
	}

	ask(base.Announce, "", c.SDP)
	var socket *net.UDPConn
	var granted headers.Transport
	for i, track := range []string{"/metadata", "/sound", "/picture"} {
		header["Transport"] = base.HeaderValue{fmt.Sprintf("RTP/AVP/TCP;unicast;interleaved=%d-%d;mode=record", 2*i, 2*i+1)}
		if c.TCP == "refuse" {
			opened, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback})
			require.NoError(t, err)
			t.Cleanup(func() { _ = opened.Close() })
			socket = opened
			port := socket.LocalAddr().(*net.UDPAddr).Port
			header["Transport"] = base.HeaderValue{fmt.Sprintf("RTP/AVP;unicast;client_port=%d-%d;mode=record", port, port+1)}
		}
		response := ask(base.Setup, track, "")
		require.NoError(t, granted.Unmarshal(response.Header["Transport"]))
		session, _, _ := strings.Cut(response.Header["Session"][0], ";")
		header["Session"] = base.HeaderValue{session}
	}
	ask(base.Record, "", "")
	if socket != nil {
		c.sendDatagrams(socket, granted.ServerPorts[0])
	} else {
		c.interleave(rtsp, granted.InterleavedIDs[0])
	}
	c.Open.Add(1)
	go func() {
		_, _ = io.Copy(io.Discard, server)
		c.Open.Add(-1)
	}()
}
