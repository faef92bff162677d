package ffmpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

// encodeFile returns a file's pictures, encoded again.
func encodeFile(t *testing.T, path string, encoding codec.Encoding) (units []codec.AccessUnit) {
	t.Helper()
	encoder := NewEncoder(encoding)
	defer encoder.Close()
	keep := func(unit codec.AccessUnit) error { units = append(units, unit); return nil }
	frames := 0
	encode := func(frame *codec.Frame) error {
		defer frame.Release()
		require.NoError(t, encoder.Encode(frame, keep))
		if frames++; !encoding.File {
			require.Len(t, units, frames, "a live encoder held a frame back")
		}
		return nil
	}
	source := mustReadUnits(t, path)
	decoder, err := NewViewingDecoder(*source[0].Format)
	require.NoError(t, err)
	defer decoder.Close()
	for _, unit := range source {
		require.NoError(t, decoder.Decode(unit, encode))
	}
	require.NoError(t, decoder.Flush(encode))
	require.NoError(t, encoder.Flush(keep))
	return units
}

func probe(t *testing.T, path, entries string) string {
	t.Helper()
	report, err := exec.Command("ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries", entries, path).Output()
	require.NoError(t, err)
	return strings.Join(strings.Fields(string(report)), " ")
}

func TestLiveEncodingKeepsTimesAndItsBitRate(t *testing.T) {
	const bitRate, seconds = 200_000, 6
	for _, rate := range []string{"10", "50"} {
		path := render(t, "noise.avi", "-f lavfi -i testsrc2=s=320x180:d=6:r="+rate+",noise=alls=30:allf=t -c:v mjpeg -q:v 4")
		source := mustReadUnits(t, path)
		for _, name := range []string{codec.H264, codec.VP8} {
			units := encodeFile(t, path, codec.Encoding{Codec: name, MaxSide: 144, BitRate: bitRate})
			bits := 0
			for i, unit := range units {
				require.Equal(t, source[i].PTS, unit.PTS)
				require.Equal(t, unit.PTS%time.Second == 0, unit.Key, "%s unit %d", name, i)
				if unit.PTS >= 2*time.Second {
					bits += 8 * len(unit.Data)
				}
			}
			require.Less(t, bits/(seconds-2), bitRate*5/4, "%s at %s frames a second", name, rate)
			frames := decodeGOPs(t, splitGOPs(units)...)
			require.Len(t, frames, len(source))
			require.Equal(t, image.Pt(256, 144), frames[0].size)
		}
	}
}

func TestEncodingKeepsTheLookOfThePicture(t *testing.T) {
	path := render(t, "orange.mp4", "-f lavfi -i color=0xe06020:s=64x48:d=0.1 -c:v libx264 "+
		"-vf scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=4/3,setparams=color_primaries=bt709:color_trc=bt709")
	live := writeFile(t, "live.h264", encodeFile(t, path, codec.Encoding{})[0].Data)
	require.Equal(t, "Constrained Baseline,4:3,bt709,bt709,bt709", probe(t, live, "stream=profile,sample_aspect_ratio,color_space,color_transfer,color_primaries"))

	snapshot, err := jpeg.Decode(bytes.NewReader(encodeFile(t, path, codec.Encoding{Codec: codec.JPEG})[0].Data))
	require.NoError(t, err)
	r, g, b, _ := snapshot.At(30, 20).RGBA()
	require.InDeltaSlice(t, []int{0xe0, 0x60, 0x20}, []uint32{r >> 8, g >> 8, b >> 8}, 6) // With the wrong matrix, red and green are 10 out.
}

func TestAFileKeepsItsFirstSize(t *testing.T) {
	wide, tall := render(t, "wide.h264", pattern+x264), render(t, "tall.h264", pattern+x264+"-s 96x160")
	path := writeFile(t, "both.h264", append(readFile(t, wide), readFile(t, tall)...))
	frames := decodeGOPs(t, splitGOPs(encodeFile(t, path, codec.Encoding{File: true}))...)
	require.Len(t, frames, 100)
	require.Equal(t, image.Pt(160, 96), frames[99].size)
}

func rewrite(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.mp4")
	mp4, err := CreateMP4(path, source)
	require.NoError(t, err)
	defer mp4.Close()
	for _, unit := range encodeFile(t, source, codec.Encoding{File: true}) {
		require.NoError(t, mp4.Write(unit))
	}
	require.NoError(t, mp4.Finish())
	return path
}

func TestMP4KeepsSoundInStep(t *testing.T) {
	for name, c := range map[string]struct{ options, want string }{
		"aac.mp4":         {"-bf 2", "aac"},
		"opus.mkv":        {"-c:a libopus", "opus"},
		"adts.ts":         {"-c:a aac", "aac"},
		"mulaw.avi":       {"-c:a pcm_mulaw -ar 8000", "aac"},
		"sound-first.mkv": {"-c:a flac -vf trim=0.3 -fps_mode passthrough", "flac"},
		"sound-late.mkv":  {"-c:a pcm_s16le -af atrim=0.3", "aac"},
	} {
		t.Run(name, func(t *testing.T) {
			source := cameratest.Clapper(t, name, c.options)
			path := rewrite(t, source)
			require.Equal(t, "h264 "+c.want, probe(t, path, "stream=codec_name"))
			flash, beep := cameratest.Clap(t, path)
			sourceFlash, sourceBeep := cameratest.Clap(t, source)
			require.InDelta(t, (sourceFlash - sourceBeep).Seconds(), (flash - beep).Seconds(), 0.005)
			require.InDelta(t, cameratest.ClapAt.Seconds(), flash.Seconds(), 0.03)
		})
	}
}

func TestMP4KeepsUnevenTimes(t *testing.T) {
	source := render(t, "uneven.mp4", pattern+"-vf select='lt(mod(n,10),4)' -fps_mode passthrough -c:v libx264 -bf 0")
	require.Equal(t, probe(t, source, "packet=pts_time"), probe(t, rewrite(t, source), "packet=pts_time"))
}

func TestMP4KeepsAShapeThatOnlyTheContainerStates(t *testing.T) {
	source := render(t, "wide.mkv", "-i "+render(t, "square.mp4", pattern+x264)+" -c copy -aspect 5:2")
	require.Equal(t, "5:2", probe(t, rewrite(t, source), "stream=display_aspect_ratio"))
}
