package ffmpeg

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"image"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// pattern is two seconds of moving test picture, as arguments of ffmpeg.
const pattern = "-f lavfi -i testsrc2=size=160x96:rate=25:duration=2 "

// render runs ffmpeg with space-separated arguments, and returns the file that it wrote.
func render(t testing.TB, name, arguments string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	output, err := exec.Command("ffmpeg", append(strings.Fields("-v error "+arguments), path)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

// probeSizes returns the upright size of each frame that ffprobe decodes.
func probeSizes(t *testing.T, path string) (sizes []image.Point) {
	t.Helper()
	output, err := exec.Command("ffprobe", "-v", "quiet", "-select_streams", "v:0", "-of", "json",
		"-show_entries", "frame=width,height:stream_side_data=rotation", path).Output()
	require.NoError(t, err)
	var report struct {
		Frames  []struct{ Width, Height int }
		Streams []struct {
			SideData []struct{ Rotation int } `json:"side_data_list"`
		}
	}
	require.NoError(t, json.Unmarshal(output, &report))
	rotation := 0
	for _, stream := range report.Streams {
		for _, side := range stream.SideData {
			rotation += side.Rotation
		}
	}
	for _, frame := range report.Frames {
		if rotation%180 != 0 {
			frame.Width, frame.Height = frame.Height, frame.Width
		}
		sizes = append(sizes, image.Pt(frame.Width, frame.Height))
	}
	return sizes
}

// readUnits returns all of a file's units, and the error that ended them unless it is io.EOF.
func readUnits(t testing.TB, path string) (units []codec.AccessUnit, end error) {
	t.Helper()
	file, err := Open(path)
	require.NoError(t, err)
	defer file.Close()
	for {
		unit, err := file.Read()
		if errors.Is(err, io.EOF) {
			return units, nil
		} else if err != nil {
			return units, err
		}
		units = append(units, unit)
	}
}

func mustReadUnits(t testing.TB, path string) []codec.AccessUnit {
	t.Helper()
	units, err := readUnits(t, path)
	require.NoError(t, err)
	return units
}

func splitGOPs(units []codec.AccessUnit) (gops [][]codec.AccessUnit) {
	for _, unit := range units {
		if unit.Key {
			gops = append(gops, nil)
		}
		gops[len(gops)-1] = append(gops[len(gops)-1], unit)
	}
	return gops
}

// decodeUnits runs units through one decoder.
func decodeUnits(t testing.TB, units []codec.AccessUnit, receive func(*codec.Frame)) {
	t.Helper()
	decoder, err := NewDecoder(*units[0].Format)
	require.NoError(t, err)
	defer decoder.Close()
	accept := func(frame *codec.Frame) error { receive(frame); return nil }
	for _, unit := range units {
		require.NoError(t, decoder.Decode(unit, accept))
	}
	require.NoError(t, decoder.Flush(accept))
}

// shown sums up one decoded frame.
type shown struct {
	pts  time.Duration
	size image.Point
	sum  uint32
}

func summarise(frame *codec.Frame) shown {
	sum := crc32.NewIEEE()
	for _, p := range []codec.Plane{frame.Y, frame.U, frame.V} {
		for y := range p.Height {
			_, _ = sum.Write(p.Pix[y*p.Stride:][:p.Width])
		}
	}
	return shown{frame.PTS, image.Pt(frame.UprightSize()), sum.Sum32()}
}

// decodeGOPs gives each GOP a decoder of its own.
func decodeGOPs(t testing.TB, gops ...[]codec.AccessUnit) (frames []shown) {
	t.Helper()
	for _, gop := range gops {
		decodeUnits(t, gop, func(frame *codec.Frame) {
			frames = append(frames, summarise(frame))
			frame.Release()
		})
	}
	return frames
}

// requireFaithful checks all that File and the decoder promise about a whole file, and returns its units.
func requireFaithful(t *testing.T, path string) []codec.AccessUnit {
	t.Helper()
	units := mustReadUnits(t, path)
	showing := map[time.Duration]bool{}
	for i, unit := range units {
		require.LessOrEqual(t, unit.DTS, unit.PTS, "unit %d", i)
		require.True(t, i == 0 || unit.DTS > units[i-1].DTS, "DTS of unit %d does not rise", i)
		require.Equal(t, unit.Key, unit.Format != nil)
		showing[unit.PTS] = !unit.Discard
	}
	frames := decodeGOPs(t, splitGOPs(units)...)
	var sizes []image.Point
	for i, frame := range frames {
		require.True(t, showing[frame.pts], "frame %d has no unit", i)
		require.True(t, i == 0 || frame.pts > frames[i-1].pts, "PTS of frame %d does not rise", i)
		sizes = append(sizes, frame.size)
	}
	require.Equal(t, probeSizes(t, path), sizes)
	require.Equal(t, decodeGOPs(t, units), frames, "GOP by GOP differs from decoding the whole")
	return units
}
