package hardware

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

func TestTrial(t *testing.T) {
	given := 0
	for _, c := range []struct {
		fault   fault
		problem string
	}{
		{fault{}, ""},
		{fault{singleUse: true}, ""},
		{fault{open: func(Stream) error { return errBroken }}, "broken"},
		{fault{decode: failingAt(7)}, "broken"},
		{fault{frame: func(f *codec.Frame) bool { return f.PTS != 9*frameTime || spoilPixels(f) }}, "its pictures are wrong"},
		{fault{frame: func(f *codec.Frame) bool { return f.PTS != 0 }}, "it gave 14 frames of 15"},
		{fault{frame: func(f *codec.Frame) bool { f.PTS = 0; return true }}, errOutOfTurn.Error()},
		// Some devices are sound until a session is used again.
		{fault{frame: func(f *codec.Frame) bool { given++; return given <= 15 || spoilPixels(f) }}, "its pictures are wrong"},
	} {
		r := newRig(t, c.fault)
		trial := Try(r, r.software, plainGOP(small, 15))
		require.Equal(t, c.problem, trial.Problem)
		require.Equal(t, "fake", trial.Backend)
		require.Zero(t, r.frames.Load())
		require.Zero(t, r.sessions.Load())
	}
}

func TestWaitingCostsHalf(t *testing.T) {
	r := newRig(t, fault{decode: func(int) error { time.Sleep(2 * time.Millisecond); return nil }})
	require.GreaterOrEqual(t, Try(r, r.software, plainGOP(small, 3)).Cost, time.Millisecond)
	require.Equal(t, 3*time.Second, cost(time.Second, 5*time.Second))
	require.Equal(t, 5*time.Second, cost(5*time.Second, time.Second), "a driver with threads")
}

func TestChoose(t *testing.T) {
	quick, quicker := Trial{Backend: VAAPI, Cost: 5, SoftwareCost: 10}, Trial{Backend: NVDEC, Cost: 6, SoftwareCost: 20}
	slow, wrong := Trial{Backend: V4L2, Cost: 11, SoftwareCost: 10}, Trial{Backend: V4L2, Cost: 1, SoftwareCost: 10, Problem: "wrong"}
	require.Equal(t, NoHardware, Choose(nil))
	require.Equal(t, NoHardware, Choose([]Trial{slow, wrong, {Backend: NVDEC, Problem: "hung"}}))
	require.Equal(t, VAAPI, Choose([]Trial{wrong, quick, slow}))
	require.Equal(t, NVDEC, Choose([]Trial{quicker, quick}))
	require.Equal(t, NVDEC, Choose([]Trial{quick, quicker}))
}

func TestPresent(t *testing.T) {
	named := func(name string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(name + "\n")} }
	const webcam, second = "sys/class/video4linux/video0/name", "sys/class/video4linux/video10/name"
	require.Empty(t, Present("linux", fstest.MapFS{"dev/dri/card0": {}, webcam: named("Integrated Camera")}))
	require.Equal(t, []string{NVDEC, VAAPI}, Present("linux", fstest.MapFS{"dev/nvidiactl": {}, "dev/dri/renderD129": {}}))
	require.Equal(t, []string{V4L2}, Present("linux", fstest.MapFS{webcam: named("unicam"), second: named("bcm2835-codec-decode")}))
	require.Equal(t, []string{MediaCodec}, Present("android", fstest.MapFS{"dev/dri/renderD128": {}}))
	require.Equal(t, []string{VideoToolbox}, Present("darwin", fstest.MapFS{}))
}

func TestParseName(t *testing.T) {
	name, err := ParseName(" VideoToolbox ")
	require.NoError(t, err)
	require.Equal(t, VideoToolbox, name)
	_, err = ParseName("cuda")
	require.ErrorContains(t, err, "nvdec")
}
