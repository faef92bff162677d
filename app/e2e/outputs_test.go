package e2e

import (
	"bytes"
	wire "encoding/binary"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"
	"github.com/pion/webrtc/v4/pkg/media/h264writer"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// tap gathers all that one of a camera's outputs gives, as a stream that FFmpeg reads.
type tap struct {
	format string
	data   *output
	// ended closes when the appliance ends the output.
	ended chan struct{}
}

// tapEveryOutput connects by every route that gives a viewer key any pixels.
func (a *appliance) tapEveryOutput(camera api.Camera) map[string]tap {
	whep := a.local(camera.WHEPURL)
	stream := strings.Replace(whep, "/whep/", "/stream/", 1)
	return map[string]tap{
		"WHEP":           tapWHEP(a.tb, whep),
		"rendered WHEP":  tapWHEP(a.tb, a.local(camera.RenderedWHEPURL)),
		"HTTP":           tapHTTP(a.tb, stream),
		"converted HTTP": tapHTTP(a.tb, stream+"&video=converted"),
		"RTSP":           tapRTSP(a.tb, camera.RenderedRTSPURL),
		"snapshot":       tapSnapshots(a.tb, a.local(camera.SnapshotURL)),
	}
}

// local moves one of the appliance's links to its plain HTTP port.
func (a *appliance) local(link string) string {
	parsed, err := url.Parse(link)
	require.NoError(a.tb, err)
	return a.url + parsed.RequestURI()
}

func tapRTSP(tb testing.TB, link string) tap {
	reader := start(tb, nil, "ffmpeg", "-v", "error", "-nostdin", "-rtsp_transport", "tcp", "-analyzeduration", "1", "-fpsprobesize", "0",
		"-i", link, "-c", "copy", "-f", "h264", "-flush_packets", "1", "pipe:")
	return tap{"h264", &reader.stdout, reader.exited}
}

func tapWHEP(tb testing.TB, link string) tap {
	t := tap{"h264", new(output), make(chan struct{})}
	var settings webrtc.SettingEngine
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = peer.Close() })
	peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		defer close(t.ended)
		writer := h264writer.NewWith(t.data)
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			_ = writer.WriteRTP(packet)
		}
	})
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	require.NoError(tb, err)
	_, err = peer.CreateDataChannel("captions", &webrtc.DataChannelInit{Ordered: new(false), MaxPacketLifeTime: new(uint16(500))})
	require.NoError(tb, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(tb, err)
	require.NoError(tb, peer.SetLocalDescription(offer))
	reply, err := http.Post(link, "application/sdp", strings.NewReader(offer.SDP))
	require.NoError(tb, err)
	defer reply.Body.Close()
	answer, _ := io.ReadAll(reply.Body)
	require.Equal(tb, http.StatusCreated, reply.StatusCode, string(answer))
	require.NoError(tb, peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: string(answer)}))
	return t
}

func tapHTTP(tb testing.TB, link string) tap {
	t := tap{"h264", new(output), make(chan struct{})}
	reply, err := http.Get(link)
	require.NoError(tb, err)
	require.Equal(tb, http.StatusOK, reply.StatusCode)
	tb.Cleanup(func() { _ = reply.Body.Close() })
	// copyNALs turns NAL units that each follow their length into Annex B, and returns what comes after them.
	copyNALs := func(data []byte, lengthSize, count int) []byte {
		for ; count != 0 && len(data) > 0; count-- {
			end := lengthSize + int(wire.BigEndian.Uint32(append(make([]byte, 4-lengthSize), data[:lengthSize]...)))
			_, _ = t.data.Write(append([]byte{0, 0, 1}, data[lengthSize:end]...))
			data = data[end:]
		}
		return data
	}
	go func() {
		defer close(t.ended)
		for lengths := [2]uint32{}; wire.Read(reply.Body, wire.BigEndian, &lengths) == nil; {
			var header struct{ Description []byte }
			message := make([]byte, lengths[0]+lengths[1])
			if _, err := io.ReadFull(reply.Body, message); err != nil || json.Unmarshal(message[:lengths[0]], &header) != nil {
				return
			}
			if record := header.Description; record != nil {
				record = copyNALs(record[6:], 2, int(record[5]&0x1f))
				copyNALs(record[1:], 2, int(record[0]))
			}
			copyNALs(message[lengths[0]:], 4, -1)
		}
	}()
	return t
}

// tapSnapshots asks again and again, and is never ended.
func tapSnapshots(tb testing.TB, link string) tap {
	t := tap{format: "mjpeg", data: new(output)}
	go func() {
		for ; tb.Context().Err() == nil; time.Sleep(300 * time.Millisecond) {
			if reply, err := http.Get(link); err == nil {
				if jpeg, err := io.ReadAll(reply.Body); err == nil && reply.StatusCode == http.StatusOK {
					_, _ = t.data.Write(jpeg)
				}
				_ = reply.Body.Close()
			}
		}
	}()
	return t
}

// frames returns the brightness of each picture so far. The last is left out, as it may not be whole.
func (t tap) frames(pixels int) (frames [][]byte) {
	decoder := exec.Command("ffmpeg", "-v", "quiet", "-f", t.format, "-i", "pipe:", "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", "pipe:")
	decoder.Stdin = strings.NewReader(t.data.String())
	raw, _ := decoder.Output() // It fails until there is a picture.
	for rest := bytes.NewBuffer(raw); rest.Len() >= 2*pixels; {
		frames = append(frames, rest.Next(pixels))
	}
	return frames
}
