package ffmpeg

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

func firstFrame(t *testing.T, path string) *codec.Frame {
	t.Helper()
	var frames []*codec.Frame
	decodeUnits(t, mustReadUnits(t, path)[:1], func(frame *codec.Frame) { frames = append(frames, frame) })
	require.Len(t, frames, 1)
	t.Cleanup(frames[0].Release)
	return frames[0]
}

// corners returns the brightness of the corners, clockwise from the top left of the upright picture.
func corners(frame *codec.Frame) []int {
	const inset = 8
	y := frame.Y
	right, bottom := y.Width-inset, y.Height-inset
	var levels []int
	for _, p := range []image.Point{{inset, inset}, {right, inset}, {right, bottom}, {inset, bottom}} {
		levels = append(levels, int(y.Pix[p.Y*y.Stride+p.X]))
	}
	if frame.Orientation.Mirror {
		levels = []int{levels[1], levels[0], levels[3], levels[2]}
	}
	turned := 4 - frame.Orientation.QuarterTurns
	return slices.Concat(levels[turned:], levels[:turned])
}

// quadrants is a picture whose four corners differ.
const quadrants = "-f lavfi -i color=size=96x64:duration=0.2,geq=40+50*gt(X\\,48)+100*gt(Y\\,32):128:128 "

func requireUprightLikeFFmpeg(t *testing.T, path string, frame *codec.Frame) {
	t.Helper()
	want := firstFrame(t, render(t, "upright.y4m", "-i "+path+" -frames:v 1"))
	require.Equal(t, image.Pt(want.UprightSize()), image.Pt(frame.UprightSize()))
	require.InDeltaSlice(t, corners(want), corners(frame), 6)
}

func turnedClips(t *testing.T, check func(t *testing.T, path string)) {
	stored := render(t, "stored.mp4", quadrants+x264+"-bf 0")
	for _, flip := range []string{"", "-display_hflip"} {
		for _, degrees := range []int{0, 90, 180, 270} {
			t.Run(fmt.Sprint(degrees, flip), func(t *testing.T) {
				check(t, render(t, "turned.mp4", fmt.Sprintf("-display_rotation %d %s -i %s -c copy", degrees, flip, stored)))
			})
		}
	}
}

func TestOrientationOfVideo(t *testing.T) {
	turnedClips(t, func(t *testing.T, path string) { requireUprightLikeFFmpeg(t, path, firstFrame(t, path)) })
}

func TestOrientationOfPhotos(t *testing.T) {
	photo := readFile(t, render(t, "photo.jpg", quadrants+"-frames:v 1"))
	seen := map[codec.Orientation]bool{}
	for value := range byte(8) {
		exif := slices.Concat([]byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01"),
			[]byte{0, value + 1, 0, 0, 0, 0, 0, 0})
		path := writeFile(t, "photo.jpg", slices.Concat(photo[:2], exif, photo[2:]))
		frame := firstFrame(t, path)
		requireUprightLikeFFmpeg(t, path, frame)
		seen[frame.Orientation] = true
	}
	require.Len(t, seen, 8)
}

func TestConversionKeepsColour(t *testing.T) {
	const red = "-f lavfi -i color=red:size=66x34 -frames:v 1 "
	for name, flags := range map[string]string{
		"limited.mp4":     x264,
		"full.mp4":        x264 + "-pix_fmt yuvj420p",
		"limited-ten.mp4": x264 + "-pix_fmt yuv422p10le",
		"full-ten.mp4":    x264 + "-vf scale=out_range=pc -pix_fmt yuv420p10le",
		"full-444.jpg":    "-pix_fmt yuvj444p",
		"limited-rgb.png": "",
	} {
		frame := firstFrame(t, render(t, name, red+flags))
		require.Equal(t, name[:4] == "full", frame.FullRange, name)
		want := map[bool][]int{false: {81, 90, 240}, true: {76, 85, 255}}[frame.FullRange]
		last := func(p codec.Plane) int { return int(p.Pix[len(p.Pix)-1]) }
		require.InDeltaSlice(t, want, []int{last(frame.Y), last(frame.U), last(frame.V)}, 3, name)
	}
}

func TestFramesOutliveTheirDecoder(t *testing.T) {
	gops := splitGOPs(mustReadUnits(t, render(t, "clip.mp4", pattern+x264)))
	var held []*codec.Frame
	decodeUnits(t, gops[0], func(frame *codec.Frame) { held = append(held, frame) })
	want := decodeGOPs(t, gops...)
	for size := range maxPools + 1 { // Push their pool out too.
		firstFrame(t, render(t, "other.mp4", fmt.Sprintf("%s -frames:v 1 -s 64x%d", pattern, 64+32*size)))
	}
	require.Len(t, held, 10)
	for i, frame := range held {
		require.Equal(t, want[i], summarise(frame))
		frame.Release()
	}
}

func TestDamageIsToleratedAndShowsNothingDecodedEarlier(t *testing.T) {
	for _, encoding := range []string{x264, x265 + ":open-gop=0", "-c:v libvpx-vp9 -g 10 -deadline realtime"} {
		gops := splitGOPs(mustReadUnits(t, render(t, "clip.mkv", pattern+encoding)))
		random := rand.New(rand.NewPCG(1, 2))
		for range 30 {
			damaged := slices.Clone(gops[0])
			unit := &damaged[random.IntN(len(damaged))]
			unit.Data = bytes.Clone(unit.Data[:random.IntN(len(unit.Data))])
			decodeGOPs(t, gops[1])
			want := decodeGOPs(t, damaged)
			decodeGOPs(t, gops[4])
			require.Equal(t, want, decodeGOPs(t, damaged))
		}
	}
}

func TestLongGOPIsFilteredAfterItsStart(t *testing.T) {
	// Intra refresh repaints the picture, so once filtering is on it soon becomes exact again.
	path := render(t, "long.mp4", "-f lavfi -i testsrc2=size=160x96:rate=25:duration=4 "+x264+"-intra-refresh 1 -bf 0")
	got, exact := decodeGOPs(t, mustReadUnits(t, path)), decodeGOPs(t, mustReadUnits(t, render(t, "exact.y4m", "-i "+path)))
	require.NotEqual(t, exact[unfilteredUnits-1].sum, got[unfilteredUnits-1].sum)
	require.Equal(t, exact[99].sum, got[99].sum)
}

func TestDecoderErrors(t *testing.T) {
	for _, name := range []string{"", "nonsense", "aac"} {
		_, err := NewDecoder(codec.Format{Codec: name})
		require.ErrorContains(t, err, "no decoder")
	}
	_, err := NewDecoder(codec.Format{Codec: codec.H264, Width: 9000, Height: 9000})
	require.ErrorContains(t, err, "9000x9000 is over the limit")

	decode := func(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
		decoder, err := NewDecoder(codec.Format{Codec: unit.Format.Codec})
		require.NoError(t, err)
		defer decoder.Close()
		return errors.Join(decoder.Decode(unit, receive), decoder.Flush(receive))
	}
	full := errors.New("full")
	refuse := func(frame *codec.Frame) error { frame.Release(); return full }
	require.ErrorIs(t, decode(mustReadUnits(t, render(t, "clip.mp4", pattern+x264))[0], refuse), full)
	for name, flags := range map[string]string{"huge.h264": "-preset ultrafast", "huge.jpg": ""} {
		huge := render(t, name, "-f lavfi -i color=size=8208x8208 -frames:v 1 "+flags)
		require.ErrorContains(t, decode(mustReadUnits(t, huge)[0], refuse), "8208x8208 is over the limit", name)
	}
}

func FuzzFile(f *testing.F) {
	for name, encoding := range map[string]string{"a.mp4": x264, "a.ts": x265, "a.h264": x264, "a.avi": "-bf 2", "a.mkv": x265} {
		f.Add(readFile(f, render(f, name, pattern+"-frames:v 12 -s 64x64 "+encoding)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = withFile(writeFile(t, "input", data), func(file *File) error {
			decoder, err := NewDecoder(*file.format)
			if err != nil {
				return err
			}
			defer decoder.Close()
			seen := map[int64]bool{}
			return eachUnit(file, func(unit codec.AccessUnit) error {
				require.False(t, seen[int64(unit.PTS)], "two units share a time")
				seen[int64(unit.PTS)] = true
				return decoder.Decode(unit, func(frame *codec.Frame) error {
					summarise(frame)
					frame.Release()
					return nil
				})
			})
		})
	})
}
