package rtsp

import (
	"context"
	"errors"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func pull(t *testing.T, address, username, password string) codec.Stream {
	stream, err := Pull(address, username, password)
	require.NoError(t, err)
	return stream
}

func TestPullFindsATransportAndRemembersIt(t *testing.T) {
	t.Parallel()
	clip := cameratest.Encode(t, codec.H264)
	want := cameratest.Hashes(t, clip)
	for name, c := range map[string]struct {
		camera      *camera
		connections int32
	}{
		"only TCP":      {playing(clip, &camera{UDP: "refuse"}), 2},
		"only UDP":      {playing(clip, &camera{TCP: "refuse"}), 3},
		"silent on TCP": {playing(clip, &camera{TCP: "ignore"}), 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stream := pull(t, "rtsp://"+c.camera.Start(t)+"/live", "", "")
			for range 2 {
				recording := cameratest.Record(t, stream)
				assert.Equal(t, want, cameratest.Hashes(t, recording.Await(len(clip))))
				recording.Stop()
				assert.ErrorIs(t, recording.Wait(), context.Canceled)
			}
			assert.Equal(t, c.connections, c.camera.Connections.Load())
		})
	}
}

func TestPullWithAnAwkwardPassword(t *testing.T) {
	const password = `p@ss#1:0%/"é?`
	clip := cameratest.Encode(t, codec.H264)
	host := playing(clip, &camera{Password: password, HangUp: true}).Start(t)
	for name, stream := range map[string]codec.Stream{
		"as typed":      pull(t, "rtsp://admin:"+password+"@"+host+"/live", "", ""),
		"escaped":       pull(t, "rtsp://"+url.UserPassword("admin", password).String()+"@"+host+"/live", "", ""),
		"in the fields": pull(t, "rtsp://"+host+"/live", "admin", password),
		"in both":       pull(t, "rtsp://admin:old@"+host+"/live", "", password),
	} {
		recording := cameratest.Record(t, stream)
		assert.EqualError(t, recording.Wait(), "the camera at "+host+" closed the connection", name)
		assert.Len(t, recording.Units(), len(clip), name)
	}
}

func TestPullSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	clip := cameratest.Encode(t, codec.H264)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	closedPort := listener.Addr().String()
	serve := func(c *camera) string { return "admin:hunter2@" + c.Start(t) }
	cases := map[string]string{
		"refused the username or password": serve(&camera{Password: "other"}) + "/live",
		"needs a username and password":    (&camera{Password: "other"}).Start(t) + "/live?pwd=hunter2",
		"has no stream at that path":       serve(&camera{}) + "/hunter2",
		"offers no video track":            serve(&camera{SDP: "m=audio 0 RTP/AVP 0"}) + "/live",
		"no video track; check":            serve(&camera{SDP: "hunter2"}) + "/live",
		"sends JPEG video; set it to":      serve(&camera{SDP: "m=video 0 RTP/AVP 26\na=rtpmap:26 JPEG/90000"}) + "/live",
		"neither TCP nor UDP":              serve(playing(clip, &camera{TCP: "refuse", UDP: "refuse"})) + "/live",
		"sent no video":                    serve(playing(clip, &camera{TCP: "refuse", UDP: "ignore"})) + "/live",
		"did not answer":                   serve(&camera{Mute: true}) + "/live",
		"refused the connection":           "admin:hunter2@" + closedPort + "/live",
	}
	require.NoError(t, listener.Close())

	recordings := map[string]*cameratest.Recording{}
	for want, address := range cases {
		recordings[want] = cameratest.Record(t, pull(t, "rtsp://"+address, "", ""))
	}
	for want, recording := range recordings {
		require.ErrorContains(t, recording.Wait(), want)
		assert.NotContains(t, recording.Wait().Error(), "hunter2")
		assert.Equal(t, want == codec.ErrLoginRefused.Error(), errors.Is(recording.Wait(), codec.ErrLoginRefused), want)
	}
}

func TestPullSurvivesAControlAttributeThatIsJunk(t *testing.T) {
	host := (&camera{Password: "secret", SDP: "m=video 0 RTP/AVP 96\na=rtpmap:96 H264/90000\na=control:%#"}).Start(t)
	recording := cameratest.Record(t, pull(t, "rtsp://"+host+"/live", "admin", "secret"))
	assert.ErrorContains(t, recording.Wait(), "has no stream at that path")
}

func TestPullStopsWhileItWaitsForAnAnswer(t *testing.T) {
	silent := &camera{Mute: true}
	recording := cameratest.Record(t, pull(t, "rtsp://"+silent.Start(t)+"/live", "", ""))
	require.Eventually(t, func() bool { return silent.Connections.Load() == 1 }, cameratest.Deadline, time.Millisecond)
	recording.Stop()
	assert.ErrorIs(t, recording.Wait(), context.Canceled)
}
