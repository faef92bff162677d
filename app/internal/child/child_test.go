package child

import (
	"bytes"
	"context"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// TestMain makes the test program its own child.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != Command {
		goleak.VerifyTestMain(m)
	}
	switch os.Args[2] {
	case RenderCommand:
		ServeRender(func(options render.Options, deliver func(codec.AccessUnit) error) *render.Renderer {
			return render.New(options, ffmpeg.NewViewingDecoder, ffmpeg.NewEncoder(options.Encoding), deliver)
		})
	case OpusCommand:
		ServeOpus(new(ffmpeg.OpusConverter).Convert)
	default:
		ServeStream(ffmpeg.Loop(os.Args[2]))
	}
}

// film makes a second of video with B-frames and sound, whose frame n has the brightness 20 + 8n.
func film(t *testing.T) (path string, inputs []render.Input) {
	path = filepath.Join(t.TempDir(), "film.mp4")
	args := "-v error -f lavfi -i color=s=64x48:d=1,geq=20+8*N:128:128 -f lavfi -i sine=d=1 -c:v libx264 -x264-params b-adapt=0:scenecut=0 "
	output, err := exec.Command("ffmpeg", append(strings.Fields(args), path)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path, inputsOf(t, path)
}

func inputsOf(t testing.TB, path string) (inputs []render.Input) {
	file, err := ffmpeg.Open(path)
	require.NoError(t, err)
	defer file.Close()
	for unit, err := file.Read(); err == nil; unit, err = file.Read() {
		inputs = append(inputs, render.Input{Unit: unit})
	}
	return inputs
}

func killChild(t *testing.T) {
	children, err := (&process.Process{Pid: int32(os.Getpid())}).Children()
	require.NoError(t, err)
	require.Len(t, children, 1)
	require.NoError(t, children[0].Kill())
}

func TestRenderGivesEachPictureInOrderUnlessTheyBackUp(t *testing.T) {
	_, film := film(t)
	run := func(inputs chan render.Input) (times []time.Duration) {
		require.NoError(t, Render(t.Context(), render.Options{}, inputs, func(unit codec.AccessUnit) {
			require.Equal(t, len(times) == 0, unit.Key)
			times = append(times, unit.PTS)
		}))
		require.IsIncreasing(t, times)
		return times
	}
	feed := func(inputs chan render.Input) {
		defer close(inputs)
		for _, input := range film {
			inputs <- input
		}
	}
	paced, backedUp := make(chan render.Input), make(chan render.Input, len(film))
	go feed(paced)
	times := run(paced)
	require.Len(t, times, len(film))
	require.Equal(t, 960*time.Millisecond, times[24])

	feed(backedUp)
	require.Less(t, len(run(backedUp)), len(film))
}

func TestRenderSaysWhyItEnded(t *testing.T) {
	_, film := film(t)
	inputs := make(chan render.Input, 1)
	inputs <- render.Input{Unit: codec.AccessUnit{Key: true, Format: &codec.Format{Codec: "nonsense"}}}
	require.ErrorContains(t, Render(t.Context(), render.Options{}, inputs, nil), "no decoder")

	ended := make(chan error)
	inputs = make(chan render.Input)
	go func() { ended <- Render(t.Context(), render.Options{}, inputs, func(codec.AccessUnit) {}) }()
	inputs <- film[0]
	killChild(t)
	for {
		select {
		case inputs <- film[0]:
		case err := <-ended:
			require.EqualError(t, err, "the process that renders video stopped: signal: killed")
			return
		}
	}
}

func TestSnapshotIsTheLatestPicture(t *testing.T) {
	_, film := film(t)
	gop := film[:7] // Frames 0, 4, 2, 1, 3, 8 and 6.
	data, err := Snapshot(t.Context(), render.Options{}, gop)
	require.NoError(t, err)
	picture, err := jpeg.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	grey, _, _, _ := picture.At(30, 20).RGBA()
	require.InDelta(t, (20+8*8-16)*255/219, grey>>8, 4)

	_, err = Snapshot(t.Context(), render.Options{}, gop[1:])
	require.ErrorContains(t, err, "damaged")
}

func TestAListenerHearsOnlyOpus(t *testing.T) {
	path, _ := film(t)
	g711 := func(ctx context.Context, _ func(codec.AccessUnit)) error {
		format := &codec.SoundFormat{Codec: codec.ALaw, Rate: 8000, Channels: 1}
		for i := range 10 {
			codec.Listener(ctx)(codec.Sound{Data: make([]byte, 320), PTS: time.Duration(i) * 40 * time.Millisecond, Format: format})
		}
		<-ctx.Done()
		return nil
	}
	for name, stream := range map[string]codec.Stream{"a looped file": Stream(path), "G.711": g711} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		var times []time.Duration
		_ = WithOpus(stream)(codec.WithListener(ctx, func(sound codec.Sound) {
			require.Equal(t, codec.Opus, sound.Format.Codec)
			if times = append(times, sound.PTS); len(times) == 15 {
				stop()
			}
		}), func(codec.AccessUnit) {})
		stop()
		require.GreaterOrEqual(t, len(times), 15, name)
		require.InDelta(t, 0.28, times[14].Seconds(), 0.02, name)
	}
}
