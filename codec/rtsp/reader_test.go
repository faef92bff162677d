package rtsp

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

// admit lets readers of "door/blurred" have a reading, and returns their address.
func (f fixture) admit(reading Reading) string {
	f.AdmitReaders(func(path, key string) (Reading, error) {
		if path != "door/blurred" || key != cameraKey {
			return Reading{}, errors.New("no")
		}
		return reading, nil
	})
	return "rtsp://" + f.hostPort + "/door/blurred?key=" + cameraKey
}

// replay sends a clip again and again, with a pause between pictures, and says on ended why it stopped.
func replay(clip []codec.AccessUnit, pause time.Duration, ended chan<- error) codec.Stream {
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		for i := 0; ctx.Err() == nil; i++ {
			unit := clip[i%len(clip)]
			unit.PTS += time.Duration(i/len(clip)*len(clip)) * cameratest.Interval
			deliver(unit)
			time.Sleep(pause)
		}
		if ended != nil {
			ended <- context.Cause(ctx)
		}
		return nil
	}
}

func TestFFmpegReadsEveryFrame(t *testing.T) {
	t.Parallel()
	for name, clip := range map[string][]codec.AccessUnit{
		"H.264":               cameratest.Encode(t, codec.H264),
		"H.264 with B-frames": cameratest.Encode(t, codec.H264, "-bf", "2"),
		"H.265":               cameratest.Encode(t, codec.H265),
	} {
		want := cameratest.Hashes(t, clip)
		for _, transport := range []string{"tcp", "udp"} {
			t.Run(name+" over "+transport, func(t *testing.T) {
				t.Parallel()
				address := listen(t).admit(Reading{Stream: replay(clip, 20*time.Millisecond, nil)})
				assert.Equal(t, want, cameratest.SourceHashes(t, "-rtsp_transport", transport, "-i", address, "-frames:v", "30"))
			})
		}
	}
}

func TestReadersNeedTheKey(t *testing.T) {
	t.Parallel()
	server := listen(t)
	right := server.admit(Reading{Stream: replay(cameratest.Encode(t, codec.VP8), 10*time.Millisecond, nil)})
	for _, wrong := range []string{right + "x", strings.Replace(right, "/blurred", "", 1), strings.Split(right, "?")[0]} {
		output, _ := exec.CommandContext(t.Context(), "ffprobe", "-v", "error", wrong).CombinedOutput()
		assert.Contains(t, string(output), "401", wrong)
	}
	withPassword := "rtsp://any:" + cameraKey + "@" + server.hostPort + "/door/blurred"
	assert.Len(t, cameratest.SourceHashes(t, "-i", withPassword, "-frames:v", "3"), 3)
}

func TestAReadingEndsWithItsReaderAndCutsIt(t *testing.T) {
	t.Parallel()
	clip, ended := cameratest.Encode(t, codec.H264), make(chan error, 1)
	server := listen(t)
	recording := cameratest.Record(t, pull(t, server.admit(Reading{Stream: replay(clip, time.Millisecond, ended)}), "", ""))
	recording.Await(1)
	recording.Stop()
	require.ErrorIs(t, <-ended, errReaderLeft)

	cut, cutNow := context.WithCancel(t.Context())
	recording = cameratest.Record(t, pull(t, server.admit(Reading{Stream: func(_ context.Context, deliver func(codec.AccessUnit)) error {
		return replay(clip, time.Millisecond, nil)(cut, deliver)
	}}), "", ""))
	recording.Await(1)
	cutNow()
	assert.ErrorContains(t, recording.Wait(), "closed the connection")
}

// describe connects over TCP, as far as the description.
func describe(t *testing.T, address string) (*gortsplib.Client, error) {
	parsed, err := base.ParseURL(address)
	require.NoError(t, err)
	client := &gortsplib.Client{Scheme: "rtsp", Host: parsed.Host, Protocol: new(gortsplib.ProtocolTCP)}
	require.NoError(t, client.Start())
	t.Cleanup(client.Close)
	session, _, err := client.Describe(parsed)
	if err == nil {
		require.Equal(t, "rtsp://"+parsed.Host+"/door/blurred/", session.BaseURL.String())
		err = client.SetupAll(session.BaseURL, session.Medias)
	}
	return client, err
}

func TestACameraWithNoPictureIsUnavailable(t *testing.T) {
	_, err := describe(t, listen(t).admit(Reading{Stream: func(context.Context, func(codec.AccessUnit)) error { return nil }}))
	assert.Equal(t, base.StatusServiceUnavailable, statusOf(err))
}

func TestAStuckReaderIsCutAndSlowsNobody(t *testing.T) {
	t.Parallel()
	server, ended := listen(t), make(chan error, 1)
	stuck, err := describe(t, server.admit(Reading{Stream: replay(cameratest.Encode(t, codec.H264, "-qp", "0"), time.Millisecond, ended)}))
	require.NoError(t, err)
	stuck.OnPacketRTPAny(func(*description.Media, format.Format, *rtp.Packet) { <-t.Context().Done() })
	_, err = stuck.Play(nil)
	require.NoError(t, err)

	clip := cameratest.Encode(t, codec.H264)
	healthy := cameratest.Record(t, pull(t, server.admit(Reading{Stream: replay(clip, 10*time.Millisecond, nil)}), "", ""))
	require.ErrorIs(t, <-ended, errTooSlow)
	for i, unit := range healthy.Await(len(healthy.Units()) + 10) {
		require.Equal(t, time.Duration(i)*cameratest.Interval, unit.PTS)
	}
}

// TestSoundStaysWithItsPictures relays FFmpeg to FFmpeg. Pictures are held back, so only their times can keep them in step.
func TestSoundStaysWithItsPictures(t *testing.T) {
	t.Parallel()
	clapper := cameratest.Clapper(t, "clapper.mkv", "-c:a libopus -ac 2")
	for _, transport := range []string{"tcp", "udp"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			server := listen(t)
			require.NoError(t, push(t, clapper, "tcp", PublishURL(server.hostPort, cameraName, cameraKey), "-readrate", "4").Run())
			units, sounds := record(t, <-server.streams)
			address := server.admit(Reading{Sound: true, Stream: func(ctx context.Context, deliver func(codec.AccessUnit)) error {
				for _, unit := range units {
					deliver(unit)
				}
				for _, sound := range sounds[15:] {
					codec.Listener(ctx)(sound)
				}
				<-ctx.Done()
				return nil
			}})
			got := filepath.Join(t.TempDir(), "got.mkv")
			cameratest.FFmpeg(t, nil, "-rtsp_transport", transport, "-probesize", "32", "-threads", "1", "-reorder_queue_size", "0", "-i", address, "-t", "1.2", "-threads", "1", "-c:v", "mjpeg", "-c:a", "flac", got)
			flash, beep := cameratest.Clap(t, got)
			assert.InDelta(t, flash.Seconds(), beep.Seconds(), 0.05)
		})
	}
}
