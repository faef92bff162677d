package rtsp

import (
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

const cameraName, cameraKey = "Сцена 2 入口", "s3cret_-"

type fixture struct {
	*Server
	hostPort string
	streams  chan codec.Stream
}

func listen(t *testing.T) fixture {
	streams := make(chan codec.Stream, 1)
	server, err := Listen("127.0.0.1:0", func(camera, key string) (func(codec.Stream), error) {
		if camera != cameraName || key != cameraKey {
			return nil, errors.New("no")
		}
		return func(stream codec.Stream) { streams <- stream }, nil
	})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return fixture{server, fmt.Sprint("127.0.0.1:", server.Port()), streams}
}

func (f fixture) record(t *testing.T) *cameratest.Recording {
	select {
	case stream := <-f.streams:
		return cameratest.Record(t, stream)
	case <-time.After(cameratest.Deadline):
		require.FailNow(t, "no publisher was attached")
		return nil
	}
}

// film makes two seconds of video, with sound as its first track.
func film(t *testing.T, size, options string) string {
	path := filepath.Join(t.TempDir(), "film.mp4")
	args := "-f lavfi -i sine -f lavfi -i testsrc2=rate=10:size=" + size + " -map 0 -map 1 -t 2 -g 10 " + options
	cameratest.FFmpeg(t, nil, append(strings.Fields(args), path)...)
	return path
}

func push(t *testing.T, path, transport, address string, options ...string) *exec.Cmd {
	args := append(options, "-v", "error", "-i", path, "-map", "0", "-c", "copy", "-f", "rtsp", "-rtsp_transport", transport, address)
	return exec.CommandContext(t.Context(), "ffmpeg", args...)
}

func TestFFmpegPushesEveryFrame(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{
		"H.264 at 1080p":      film(t, "1920x1080", "-c:v libx264 -preset ultrafast -b:v 4M"),
		"H.264 with B-frames": film(t, "320x180", "-c:v libx264 -bf 3 -slices 2"),
		"H.265":               film(t, "320x180", "-c:v libx265 -preset ultrafast -x265-params log-level=none"),
	} {
		want := cameratest.FileHashes(t, path)
		for _, transport := range []string{"tcp", "udp"} {
			t.Run(name+" over "+transport, func(t *testing.T) {
				t.Parallel()
				server := listen(t)
				// The stream is run only after the publisher has left: it must hold everything until then.
				output, err := push(t, path, transport, PublishURL(server.hostPort, cameraName, cameraKey), "-re").CombinedOutput()
				require.NoError(t, err, "%s", output)
				recording := server.record(t)
				require.Error(t, recording.Wait())
				assert.Equal(t, want, cameratest.Hashes(t, recording.Units()))
			})
		}
	}
}

func TestKeys(t *testing.T) {
	server, path := listen(t), film(t, "64x64", "-c:v libx264")
	withPassword := func(password string) string {
		return (&url.URL{Scheme: "rtsp", User: url.UserPassword("any", password), Host: server.hostPort, Path: cameraName}).String()
	}
	for _, address := range []string{
		PublishURL(server.hostPort, cameraName, "wrong"), PublishURL(server.hostPort, "other", cameraKey), withPassword("wrong"),
	} {
		output, _ := push(t, path, "tcp", address).CombinedOutput()
		assert.Contains(t, string(output), "401", address)
		assert.Empty(t, server.streams)
	}
	require.NoError(t, push(t, path, "tcp", withPassword(cameraKey)).Run())
	assert.Len(t, server.record(t).Await(20), 20)
}

func TestCancellingDropsThePublisher(t *testing.T) {
	server := listen(t)
	publisher := push(t, film(t, "64x64", "-c:v libx264"), "tcp", PublishURL(server.hostPort, cameraName, cameraKey), "-re", "-stream_loop", "-1")
	require.NoError(t, publisher.Start())
	recording := server.record(t)
	recording.Await(1)
	recording.Stop()
	assert.Error(t, publisher.Wait())
}

func TestClosingEndsAStream(t *testing.T) {
	server := listen(t)
	client := gortsplib.Client{Protocol: new(gortsplib.ProtocolTCP)}
	require.NoError(t, client.StartRecording(PublishURL(server.hostPort, cameraName, cameraKey), &description.Session{
		Medias: []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{&format.VP8{PayloadTyp: 96}}}},
	}))
	defer client.Close()
	recording := server.record(t)
	server.Close()
	assert.Error(t, recording.Wait())
}

func TestNobodyCanWatchUntilReadersAreAdmitted(t *testing.T) {
	server := listen(t)
	address := PublishURL(server.hostPort, cameraName, cameraKey)
	assert.ErrorContains(t, cameratest.Record(t, pull(t, address, "", "")).Wait(), "password")

	parsed, err := base.ParseURL(address + "/")
	require.NoError(t, err)
	client := gortsplib.Client{Scheme: "rtsp", Host: server.hostPort, Protocol: new(gortsplib.ProtocolTCP)}
	require.NoError(t, client.Start())
	defer client.Close()
	_, err = client.Setup(parsed, &description.Media{Formats: []format.Format{&format.VP8{PayloadTyp: 96}}}, 0, 0)
	assert.Equal(t, base.StatusUnauthorized, statusOf(err))
}

func TestPortInUse(t *testing.T) {
	_, err := Listen(listen(t).hostPort, nil)
	assert.ErrorIs(t, err, syscall.EADDRINUSE)
}
