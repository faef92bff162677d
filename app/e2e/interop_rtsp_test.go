//go:build interop

package e2e

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// signInWays are how a key can travel.
var signInWays = []string{"query", "Basic", "Digest"}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// signingIn returns a link whose key travels this way. Clients take the strongest way that they are offered,
// so the link leads through a relay that hides the other. The test fails if the client used any but this one.
func signingIn(t *testing.T, link, way string) string {
	if way == "query" {
		return link
	}
	address, err := url.Parse(link)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var requests output
	t.Cleanup(func() {
		_ = listener.Close()
		used := regexp.MustCompile(`Authorization: (\w+)`).FindAllStringSubmatch(requests.String(), -1)
		require.NotEmpty(t, used)
		for _, match := range used {
			require.Equal(t, way, match[1])
		}
	})
	relay := func(client net.Conn, host string) {
		defer client.Close()
		server, err := net.Dial("tcp", host)
		if err != nil {
			return
		}
		defer server.Close()
		go func() {
			_, _ = io.Copy(io.MultiWriter(server, &requests), client)
			_ = server.Close()
		}()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if way == "Basic" {
				p = bytes.ReplaceAll(p, []byte("WWW-Authenticate: Digest"), []byte("XXX-Authenticate: Digest"))
			}
			return client.Write(p)
		}), server)
	}
	go func(host string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, host)
		}
	}(address.Host)
	address.User, address.RawQuery, address.Host = url.UserPassword("anyone", keyIn(t, link)), "", listener.Addr().String()
	return address.String()
}

// eachClient runs a command line for each program, transport and way to sign in.
func eachClient(t *testing.T, commands map[string]string, test func(t *testing.T, launch func(link string) *process)) {
	for program, command := range commands {
		for _, transport := range []string{"tcp", "udp"} {
			for _, way := range signInWays {
				t.Run(program+" over "+transport+" by "+way, func(t *testing.T) {
					test(t, func(link string) *process {
						args := strings.Fields(strings.NewReplacer("TRANSPORT", transport, "LINK", signingIn(t, link, way)).Replace(command))
						return start(t, nil, args[0], args[1:]...)
					})
				})
			}
		}
	}
}

func TestInteropPublishers(t *testing.T) {
	a, file := startAppliance(t), hall.MP4(t)
	eachClient(t, map[string]string{
		"FFmpeg":    "ffmpeg -v error -nostdin -re -stream_loop -1 -i " + file + " -c copy -f rtsp -rtsp_transport TRANSPORT LINK",
		"GStreamer": "gst-launch-1.0 filesrc location=" + file + " ! qtdemux ! h264parse ! rtspclientsink protocols=TRANSPORT location=LINK",
	}, func(t *testing.T, launch func(string) *process) {
		a := &appliance{process: &process{tb: t}, Client: a.Client} // Its failures are this subtest's.
		camera := a.addCamera(api.CameraConfig{Name: strings.ReplaceAll(t.Name(), "/", " ü ")})
		results := a.follow(camera.Name)
		launch(camera.RTSPPublishURL)
		waitFor(t, "a result for every frame", func() bool { return len(results.all()) >= hall.Frames() })
		results.requireWhole(hall)
	})
}

func TestInteropReaders(t *testing.T) {
	a := startAppliance(t)
	camera := a.addCamera(api.CameraConfig{Name: "Bühne 1", URL: hall.MP4(t)})
	a.waitForCamera(camera.Name, api.CameraLive)
	eachClient(t, map[string]string{
		"FFmpeg": "ffmpeg -v error -nostdin -rtsp_transport TRANSPORT -analyzeduration 1 -fpsprobesize 0 -i LINK -c copy -f h264 -flush_packets 1 pipe:",
		"GStreamer": "gst-launch-1.0 -q rtspsrc latency=200 protocols=TRANSPORT location=LINK ! rtph264depay ! h264parse ! " +
			"video/x-h264,stream-format=byte-stream ! fdsink",
	}, func(t *testing.T, launch func(string) *process) {
		reader := launch(camera.RenderedRTSPURL)
		waitFor(t, "pictures that decode", func() bool {
			require.True(t, reader.running())
			return len(tap{format: "h264", data: &reader.stdout}.frames(640*360)) >= hall.FPS
		})
	})
}
