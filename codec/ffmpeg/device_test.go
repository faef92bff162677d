package ffmpeg

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/asticode/go-astiav"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

// wrapperOf stands software decoders in for the wrappers of MediaCodec and V4L2.
// The end-to-end tests cover accelerators.
func wrapperOf(backend string) *device {
	names := map[string]string{codec.H264: "h264", codec.H265: "hevc", codec.VP8: "libvpx"}
	return &device{name: backend, find: func(name string) *astiav.Codec { return astiav.FindDecoderByName(names[name]) }}
}

func decodeWith(t *testing.T, newDecoder func(codec.Format) (codec.Decoder, error), units []codec.AccessUnit) (frames []shown) {
	var held []*codec.Frame
	for _, gop := range splitGOPs(units) {
		decoder, err := newDecoder(*gop[0].Format)
		require.NoError(t, err)
		hold := func(frame *codec.Frame) error { held = append(held, frame); return nil }
		for _, unit := range gop {
			require.NoError(t, decoder.Decode(unit, hold))
		}
		require.NoError(t, decoder.Flush(hold))
		decoder.Close()
	}
	for _, frame := range held {
		frames = append(frames, summarise(frame))
		frame.Release()
	}
	return frames
}

func TestSessionsGiveExactFrames(t *testing.T) {
	stored := render(t, "stored.mp4", pattern+x264+"-s 162x98")
	larger, smaller := render(t, "larger.h264", pattern+x264), render(t, "smaller.h264", pattern+x264+"-s 96x64")
	for _, path := range []string{
		stored,
		render(t, "turned-with-pre-roll.mp4", "-display_rotation 90 -ss 0.2 -i "+stored+" -c copy"),
		render(t, "odd-times.mp4", pattern+x265+":open-gop=0 -r 30000/1001"),
		render(t, "full-range.ts", pattern+x264+"-pix_fmt yuvj420p"),
		render(t, "odd-size.webm", pattern+"-s 161x97 -c:v libvpx -g 10 -deadline realtime"),
		writeFile(t, "resized.h264", slices.Concat(readFile(t, larger), readFile(t, smaller), readFile(t, larger))),
	} {
		units := mustReadUnits(t, path)
		for _, backend := range []string{hardware.MediaCodec, hardware.V4L2} {
			var reported []string
			fallback := hardware.NewFallback(Software(), slog.Default(), func(name string) { reported = append(reported, name) })
			fallback.Use(wrapperOf(backend))
			require.Equal(t, decodeWith(t, NewViewingDecoder, units), decodeWith(t, fallback.NewDecoder, units), path)
			require.Equal(t, []string{hardware.NoHardware, backend}, reported, path)
		}
	}
}

func TestADevicesPaddingIsCutOff(t *testing.T) {
	key := mustReadUnits(t, render(t, "clip.mp4", pattern+x264+"-bf 0"))[0]
	decode := func(height int) (got int, err error) {
		session, err := wrapperOf(hardware.V4L2).Open(hardware.Stream{Codec: codec.H264, Width: 160, Height: height}, key)
		require.NoError(t, err)
		defer session.Close()
		err = session.Decode(key, func(frame *codec.Frame) error {
			got = frame.Y.Height
			frame.Release()
			return nil
		})
		return got, err
	}
	height, err := decode(90)
	require.NoError(t, err)
	require.Equal(t, 90, height)
	_, err = decode(100)
	require.ErrorContains(t, err, "it gave 160x96 for h264 at 160x100")
}

func TestDamageCostsADeviceNoMoreFramesThanSoftware(t *testing.T) {
	units := mustReadUnits(t, render(t, "clip.mp4", pattern+x264))
	units[4].Data, units[23].Data = units[4].Data[:5], units[23].Data[:len(units[23].Data)/2]
	fallback := hardware.NewFallback(Software(), slog.Default(), func(string) {})
	fallback.Use(wrapperOf(hardware.MediaCodec))
	sameTime := func(a, b shown) bool { return a.pts == b.pts }
	want := decodeWith(t, NewDecoder, units)
	require.Less(t, len(want), len(units))
	require.True(t, slices.EqualFunc(want, decodeWith(t, fallback.NewDecoder, units), sameTime))
}

func TestHardwareIsAskedOnlyForWhatCamerasSend(t *testing.T) {
	describe := func(name, encoding string) (hardware.Stream, bool) {
		return wrapperOf("").Describe(mustReadUnits(t, render(t, name, pattern+"-frames:v 1 "+encoding))[0])
	}
	for name, encoding := range map[string]string{
		"ten-bit.mp4": x264 + "-pix_fmt yuv420p10le", "444.mp4": x264 + "-pix_fmt yuv444p", "mpeg4.avi": "",
	} {
		_, ok := describe(name, encoding)
		require.False(t, ok, name)
	}
	high, _ := describe("high.mp4", x264)
	baseline, ok := describe("baseline.mp4", x264+"-profile:v baseline")
	require.True(t, ok)
	require.Equal(t, "h264 at 160x96", baseline.String())
	require.NotEqual(t, high, baseline)

	_, ok = wrapperOf("").Describe(codec.AccessUnit{Data: []byte("junk"), Format: &codec.Format{Codec: codec.H264}})
	require.False(t, ok)
}

func TestABackendThatIsNotBuiltIn(t *testing.T) {
	_, err := OpenDevice(hardware.MediaCodec)
	require.ErrorIs(t, err, errNotBuiltIn)
}
