package ffmpeg

import (
	"bytes"
	"context"
	"image"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// play returns the first units of a loop, having checked on a simulated clock that each came on time.
func play(t *testing.T, path string, count int) (units []codec.AccessUnit) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		start := time.Now()
		err := Loop(path)(ctx, func(unit codec.AccessUnit) {
			require.Equal(t, unit.PTS, time.Since(start))
			if units = append(units, unit); len(units) == count {
				cancel()
			}
		})
		require.ErrorIs(t, err, context.Canceled)
	})
	require.Len(t, units, count)
	require.True(t, units[0].Key)
	return units
}

func TestLoopPassesPlayableVideoThrough(t *testing.T) {
	path := render(t, "clip.mp4", pattern+x264+"-bf 0")
	stored := mustReadUnits(t, path)
	for i, unit := range play(t, path, 120) {
		require.Equal(t, stored[i%50].Data, unit.Data)
		require.Equal(t, time.Duration(i)*frameTime, unit.PTS)
	}
}

func TestLoopTranscodesWhatBrowsersCannotPlay(t *testing.T) {
	const long = "-f lavfi -i testsrc2=size=160x96:rate=25:duration=5 "
	for name, arguments := range map[string]string{
		"b-frames.mp4":   pattern + x264,
		"444.mp4":        pattern + x264 + "-bf 0 -pix_fmt yuv444p",
		"interlaced.mp4": pattern + x264 + "-bf 0 -flags +ildct",
		"long-gop.mp4":   long + "-c:v libx264 -bf 0 -sc_threshold 0",
		"hevc.mp4":       pattern + x265,
		"odd.webm":       pattern + "-s 161x97 -c:v libvpx -deadline realtime",
	} {
		t.Run(name, func(t *testing.T) {
			units := play(t, render(t, name, arguments), 130)
			for i, unit := range units {
				require.Equal(t, i%25 == 0, unit.Key, "unit %d", i)
				require.True(t, !unit.Key || startsPlainGOP(unit))
			}
			frames := decodeGOPs(t, splitGOPs(units)...)
			require.Len(t, frames, len(units))
			for i, frame := range frames {
				require.Equal(t, time.Duration(i)*frameTime, frame.pts)
				require.Equal(t, image.Pt(160, 96), frame.size)
			}
		})
	}
}

func TestLoopTranscodesOnceTheFileTurnsUnplayable(t *testing.T) {
	plain := readFile(t, render(t, "plain.h264", pattern+x264+"-bf 0"))
	start := bytes.Repeat(plain, triedUnits/50+1)
	path := writeFile(t, "mixed.h264", append(start, readFile(t, render(t, "b-frames.h264", pattern+x264))...))
	units := play(t, path, triedUnits+100)
	require.Equal(t, mustReadUnits(t, path)[0].Data, units[0].Data)
	for i, frame := range decodeGOPs(t, splitGOPs(units)...) {
		require.Equal(t, time.Duration(i)*frameTime, frame.pts)
	}
}

func TestLoopTurnsVideoUpright(t *testing.T) {
	turnedClips(t, func(t *testing.T, path string) {
		decodeUnits(t, play(t, path, 1), func(frame *codec.Frame) {
			defer frame.Release()
			require.Zero(t, frame.Orientation)
			requireUprightLikeFFmpeg(t, path, frame)
		})
	})
}

func TestLoopFollowsAChangeOfSize(t *testing.T) {
	small, large := render(t, "small.h264", pattern+x264), render(t, "large.h264", pattern+x264+"-s 320x192")
	path := writeFile(t, "both.h264", slices.Concat(readFile(t, small), readFile(t, large)))
	frames := decodeGOPs(t, splitGOPs(play(t, path, 51))...)
	require.Equal(t, []image.Point{{160, 96}, {320, 192}}, []image.Point{frames[49].size, frames[50].size})
}

func TestLoopRepeatsAndShrinksAPhoto(t *testing.T) {
	frames := decodeGOPs(t, play(t, render(t, "photo.jpg", pattern+"-frames:v 1 -s 1500x2000"), 2))
	require.Equal(t, photoTime, frames[1].pts)
	require.Equal(t, image.Pt(1080, 1440), frames[1].size)
}

func TestLoopErrors(t *testing.T) {
	run := func(path string) error {
		return Loop(path)(t.Context(), func(codec.AccessUnit) { t.Error("unexpected unit") })
	}
	require.ErrorIs(t, run("missing.mp4"), os.ErrNotExist)
	require.ErrorContains(t, run("-"), "cannot be looped")
	photo := readFile(t, render(t, "photo.png", pattern+"-frames:v 1"))
	require.ErrorContains(t, run(writeFile(t, "stump.png", photo[:60])), "none of the video can be decoded")
}
