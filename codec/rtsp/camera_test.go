package rtsp

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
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
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const oddPayloadType = 77

// untidySDP has metadata and sound first, H.264 on an odd payload type in mode 0, and lines that are junk.
func untidySDP(parameterSets string) string {
	return fmt.Sprintf(`v=0
o=- camera
this is not SDP
a=control:%%%%
m=application 0 RTP/AVP 107
a=control:metadata
m=audio 0 RTP/AVP 97
a=rtpmap:97 MPEG4-GENERIC/oops
a=fmtp:97 config=zz
m=video 0 RTP/AVP %[1]d
a=rtpmap:%[1]d h264/90000
a=fmtp:%[1]d packetization-mode=0; sprop-parameter-sets=!!,%s,;profile-level-id=none
a=control:picture
`, oddPayloadType, parameterSets)
}

// camera is a small RTSP server that plays a clip at /live as fast as it can. It sends parameter
// sets only in its SDP, and every NAL unit in one packet, however large.
type camera struct {
	clip     []codec.AccessUnit
	sdp      string // replaces the usual one
	password string
	// What it does when asked for a transport: "" serves it, "refuse" and "ignore" do not.
	tcp, udp string
	hangUp   bool // after the clip
	mute     bool // answers nothing

	connections atomic.Int32
}

// start returns the camera's host and port.
func (c *camera) start(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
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
			c.connections.Add(1)
			running.Go(func() { c.serve(client) })
		}
	})
	return listener.Addr().String()
}

func (c *camera) serve(client net.Conn) {
	defer func() { _ = client.Close() }()
	rtsp := conn.NewConn(bufio.NewReader(client), client)
	var transport headers.Transport
	for {
		message, err := rtsp.Read()
		if err != nil {
			return
		}
		request, isRequest := message.(*base.Request)
		if !isRequest || c.mute {
			continue
		}
		response := c.answer(request, &transport)
		response.Header["CSeq"] = request.Header["CSeq"]
		_ = rtsp.WriteResponse(response)
		if request.Method == base.Play && c.attitude(transport) == "" {
			c.play(rtsp, transport)
			if c.hangUp {
				return
			}
		}
	}
}

func (c *camera) attitude(transport headers.Transport) string {
	if transport.Protocol == headers.TransportProtocolTCP {
		return c.tcp
	}
	return c.udp
}

func (c *camera) answer(request *base.Request, transport *headers.Transport) *base.Response {
	response := &base.Response{StatusCode: base.StatusOK, Header: base.Header{}}
	digest := []auth.VerifyMethod{auth.VerifyMethodDigestMD5}
	switch {
	case c.password != "" && auth.Verify(request, "admin", c.password, digest, "camera", "nonce") != nil:
		response.StatusCode = base.StatusUnauthorized
		response.Header["WWW-Authenticate"] = auth.GenerateWWWAuthenticate(digest, "camera", "nonce")
	case request.Method == base.Describe && request.URL.Path != "/live",
		request.Method == base.Setup && !strings.HasSuffix(request.URL.String(), "/picture"):
		response.StatusCode = base.StatusNotFound
	case request.Method == base.Describe && c.sdp != "":
		response.Body = []byte(c.sdp)
	case request.Method == base.Describe:
		var sets []string
		for _, nalu := range nalus(c.clip[0])[:2] {
			sets = append(sets, base64.StdEncoding.EncodeToString(nalu))
		}
		response.Body = []byte(untidySDP(strings.Join(sets, ",")))
	case request.Method == base.Setup:
		if transport.Unmarshal(request.Header["Transport"]) != nil || c.attitude(*transport) == "refuse" {
			response.StatusCode = base.StatusUnsupportedTransport
		}
		response.Header["Transport"], response.Header["Session"] = transport.Marshal(), base.HeaderValue{"1"}
	}
	return response
}

func nalus(unit codec.AccessUnit) [][]byte { return bytes.Split(unit.Data, []byte{0, 0, 1})[1:] }

func (c *camera) play(rtsp *conn.Conn, transport headers.Transport) {
	send := func(packet []byte) {
		_ = rtsp.WriteInterleavedFrame(&base.InterleavedFrame{Payload: packet}, make([]byte, len(packet)+4))
	}
	if transport.ClientPorts != nil {
		socket, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: transport.ClientPorts[0]})
		if err != nil {
			return
		}
		defer func() { _ = socket.Close() }()
		send = func(packet []byte) { _, _ = socket.Write(packet) }
	}
	header := rtp.Header{Version: 2, PayloadType: oddPayloadType}
	for _, unit := range c.clip {
		for _, nalu := range nalus(unit) {
			if kind := nalu[0] & 0x1f; kind == 1 || kind == 5 {
				header.SequenceNumber++
				header.Timestamp, header.Marker = rtpvideo.Ticks(unit.PTS), true
				packet, _ := (&rtp.Packet{Header: header, Payload: nalu}).Marshal()
				send(packet)
			}
		}
	}
}
