package ffmpeg

import (
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	x264      = "-c:v libx264 -preset veryfast -g 10 -sc_threshold 0 "
	x265      = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:keyint=10:min-keyint=10:scenecut=0"
	frameTime = 40 * time.Millisecond
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func writeFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestEveryFrameInOrderAndOnTime(t *testing.T) {
	for name, c := range map[string]struct {
		encoding string
		gops     int
	}{
		"closed.mp4":       {x264, 5},
		"closed.mkv":       {x264, 5},
		"closed.ts":        {x264, 5},
		"closed.flv":       {x264, 5},
		"no-pts.avi":       {x264, 5},
		"no-times.h264":    {x264, 5},
		"interlaced.h264":  {x264 + "-flags +ildct", 5},
		"many-slices.mp4":  {x264 + "-x264-params slice-max-mbs=1", 5},
		"deep-pyramid.mp4": {"-c:v libx264 -bf 16 -b_strategy 0 -sc_threshold 0", 1},
		"open.mp4":         {x264 + "-x264-params open-gop=1", 1},
		"refresh.mp4":      {x264 + "-intra-refresh 1 -bf 0", 1},
		"ten-bit.mp4":      {x264 + "-pix_fmt yuv422p10le", 5},
		"closed-hevc.mp4":  {x265 + ":open-gop=0", 5},
		"no-times.hevc":    {x265 + ":open-gop=0", 5},
		"cra-alone.mp4":    {x265 + ":open-gop=1:bframes=0", 5},
		"cra-leading.mp4":  {x265 + ":open-gop=1:bframes=3:b-adapt=0", 1},
		"vp8.webm":         {"-c:v libvpx -g 10 -deadline realtime", 5},
		"odd-vp9.webm":     {"-vf scale=161:97 -c:v libvpx-vp9 -g 10 -deadline realtime", 5},
		"av1.mkv":          {"-c:v libaom-av1 -g 10 -usage realtime -cpu-used 8", 5},
		"mpeg4.avi":        {"-c:v mpeg4 -g 10", 5},
		"open-mpeg4.avi":   {"-c:v mpeg4 -g 12 -bf 2", 1},
		"mpeg2.mpg":        {"-c:v mpeg2video -g 10", 5},
		"open-mpeg2.ts":    {"-c:v mpeg2video -g 12 -bf 2", 1},
		"mjpeg.avi":        {"-c:v mjpeg -pix_fmt yuvj422p", 2},
		"prores.mov":       {"-c:v prores", 2},
		"bottom-up.avi":    {"-c:v rawvideo -pix_fmt bgr24", 2},
		"tagged.avi":       {"-c:v utvideo", 2},
		"raw.y4m":          {"", 2},
		"palette.gif":      {"", 1},
	} {
		t.Run(name, func(t *testing.T) {
			units := requireFaithful(t, render(t, name, pattern+c.encoding))
			require.Len(t, units, 50)
			require.Len(t, splitGOPs(units), c.gops)
			slices.SortFunc(units, func(a, b codec.AccessUnit) int { return int(a.PTS - b.PTS) })
			for i, unit := range units {
				require.Equal(t, time.Duration(i)*frameTime, unit.PTS-units[0].PTS, "frame %d", i)
			}
		})
	}
}

func TestPhotos(t *testing.T) {
	for _, name := range []string{"photo.jpg", "photo.png", "photo.bmp", "photo.webp", "photo.tiff"} {
		path := render(t, name, pattern+"-frames:v 1 -vf scale=75:51")
		require.Len(t, requireFaithful(t, path), 1, name)
		require.Len(t, requireFaithful(t, writeFile(t, "unnamed", readFile(t, path))), 1, name)
	}
}

func TestTimesInDecodingOrderArePutRight(t *testing.T) {
	raw := render(t, "raw.h264", pattern+x264)
	require.Len(t, requireFaithful(t, render(t, "remuxed.mp4", "-i "+raw+" -c copy -bsf:v setts=ts=N*1200000/25")), 50)
}

func TestClockThatRestarts(t *testing.T) {
	part := readFile(t, render(t, "part.ts", pattern+x264))
	frames := decodeGOPs(t, requireFaithful(t, writeFile(t, "twice.ts", slices.Concat(part, part))))
	require.Equal(t, 99*frameTime, frames[99].pts-frames[0].pts)
}

func TestClockThatStands(t *testing.T) {
	units := requireFaithful(t, render(t, "stuck.ivf", pattern+"-c:v libvpx -deadline realtime -bsf:v setts=ts=0"))
	require.Equal(t, 49*frameTime, units[49].PTS)
}

func TestParameterSetsSentOnceHeadEveryGOP(t *testing.T) {
	var stream []byte
	for i, unit := range mustReadUnits(t, render(t, "clip.mp4", pattern+x264)) {
		for _, nal := range splitNALUnits(unit.Data) {
			if _, isSet := setKey(false, nal); i == 0 || !isSet {
				stream = slices.Concat(stream, []byte{0, 0, 1}, nal)
			}
		}
	}
	require.Len(t, splitGOPs(requireFaithful(t, writeFile(t, "once.h264", stream))), 5)
}

func TestLostPacketsCostOnlyTheFramesThatFFmpegLoses(t *testing.T) {
	const packetSize = 188
	random := rand.New(rand.NewPCG(1, 2))
	for _, encoding := range []string{x264, x265} {
		stream := readFile(t, render(t, "whole.ts", pattern+encoding))
		for range 8 {
			at := 3 + random.IntN(len(stream)/packetSize-6)
			stream = slices.Delete(stream, at*packetSize, (at+1)*packetSize)
		}
		path := writeFile(t, "lossy.ts", stream)
		frames := decodeGOPs(t, splitGOPs(mustReadUnits(t, path))...)
		require.Len(t, frames, len(probeSizes(t, path)))
		require.True(t, slices.IsSortedFunc(frames, func(a, b shown) int { return int(a.pts - b.pts) }))
	}
}

func TestEditListPreRollIsDiscarded(t *testing.T) {
	whole := render(t, "whole.mp4", pattern+x264+"-bf 0")
	units := requireFaithful(t, render(t, "trimmed.mp4", "-ss 0.2 -i "+whole+" -c copy"))
	for i, unit := range units {
		require.Equal(t, i < 5, unit.Discard, "unit %d", i)
	}
	require.Zero(t, decodeGOPs(t, units)[0].pts)
}

func TestRefusals(t *testing.T) {
	clip := render(t, "clip.ts", pattern+x264)
	beside := func(name, text string) string {
		path := filepath.Join(filepath.Dir(clip), name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	const tone = "-f lavfi -i sine=duration=0.2 "
	cover := render(t, "cover.png", pattern+"-frames:v 1")
	mp4 := readFile(t, render(t, "index-last.mp4", pattern+x264))
	for path, want := range map[string]error{
		filepath.Join(t.TempDir(), "missing.mp4"): os.ErrNotExist,
		"file:" + clip:                                      os.ErrNotExist,
		t.TempDir():                                         errIsFolder,
		beside("empty.mp4", ""):                             errNotMedia,
		beside("empty.h264", ""):                            errNoVideo,
		beside("words.mp4", "some text"):                    errNotMedia,
		beside("words.jpg", "some text"):                    errNotMedia,
		beside("notes.txt", string(readFile(t, "file.go"))): errNotMedia,
		beside("drawing.svg", `<?xml version="1.0"?>`+"\n<svg width='9' height='9'></svg>"):             errNotMedia,
		beside("list.ffconcat", "ffconcat version 1.0\nfile clip.ts\n"):                                 errNotMedia,
		beside("list.m3u8", playlist(clip)):                                                             errNotMedia,
		writeFile(t, "no-index.mp4", mp4[:len(mp4)/2]):                                                  errNoIndex,
		render(t, "tone.wav", tone):                                                                     errNoVideo,
		render(t, "tone.ts", tone):                                                                      errNoVideo,
		render(t, "song.flac", tone+"-i "+cover+" -map 0 -map 1 -c:v copy -disposition:v attached_pic"): errNoVideo,
	} {
		_, err := Open(path)
		require.ErrorIs(t, err, want, path)
		require.ErrorContains(t, err, path)
	}
}

func playlist(segment string) string {
	return "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + segment + "\n#EXT-X-ENDLIST\n"
}

func TestNothingIsFetched(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	contacted := make(chan bool)
	go func() {
		connection, err := listener.Accept()
		if err == nil {
			_ = connection.Close()
			_ = listener.Close()
		}
		contacted <- err == nil
	}()
	url := "http://" + listener.Addr().String() + "/clip.ts"
	for _, path := range []string{url, writeFile(t, "list.m3u8", []byte(playlist(url)))} {
		_, err := Open(path)
		require.Error(t, err)
	}
	_ = listener.Close()
	require.False(t, <-contacted)
}

func TestNamesAreNotPatternsOrProtocols(t *testing.T) {
	photo := readFile(t, render(t, "photo.jpg", pattern+"-frames:v 1"))
	t.Chdir(t.TempDir())
	for _, name := range []string{"pipe:0", "photo%d.jpg", "photo.%d", "*.jpg"} {
		require.NoError(t, os.WriteFile(name, photo, 0o600))
		require.Len(t, decodeGOPs(t, mustReadUnits(t, name)), 1, name)
	}
}

func TestTruncatedFileGivesWhatItHas(t *testing.T) {
	for name, flags := range map[string]string{"cut.mp4": "-movflags +faststart", "cut.mkv": "", "cut.avi": ""} {
		whole := render(t, name, "-f lavfi -i testsrc2=size=160x96:rate=25:duration=4 "+x264+flags)
		data := readFile(t, whole)
		path := writeFile(t, name, data[:len(data)/2])
		units, err := readUnits(t, path)
		var truncated *TruncatedError
		require.ErrorAs(t, err, &truncated, name)
		require.InDelta(t, 2, truncated.At.Seconds(), 0.5, name)
		require.Len(t, decodeGOPs(t, splitGOPs(units)...), len(probeSizes(t, path)), name)
	}
}

func TestDurationAndSoundThatOutlastsThePicture(t *testing.T) {
	for name, want := range map[string]float64{"clip.mp4": 2, "clip.mkv": 5, "clip.ts": 0} {
		path := render(t, name, pattern+"-f lavfi -i sine=duration=5 "+x264)
		require.Len(t, mustReadUnits(t, path), 50, name)
		file, err := Open(path)
		require.NoError(t, err)
		require.InDelta(t, want, file.Duration().Seconds(), 0.1, name)
		file.Close()
	}
}

func pipeToStdin(t *testing.T, path string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	data, stdin := readFile(t, path), os.Stdin
	os.Stdin = reader
	t.Cleanup(func() {
		os.Stdin = stdin
		_ = reader.Close()
	})
	go func() {
		_, _ = writer.Write(data)
		_ = writer.Close()
	}()
}

func TestStandardInput(t *testing.T) {
	const photo = "-frames:v 1 -s 320x192"
	temporary := t.TempDir()
	for name, flags := range map[string]string{
		"clip.mkv": x264, "clip.h264": x264, "index-first.mp4": x264 + "-movflags +faststart", "index-last.mp4": x264 + "-qp 0",
		"photo.jpg": photo, "photo.png": photo, "photo.webp": photo, "photo.bmp": photo, "photo.tiff": photo,
	} {
		t.Run(name, func(t *testing.T) {
			path := render(t, name, pattern+flags)
			t.Setenv("TMPDIR", temporary)
			pipeToStdin(t, path)
			require.Equal(t, decodeGOPs(t, mustReadUnits(t, path)), decodeGOPs(t, mustReadUnits(t, "-")))
		})
	}
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAPipeIsReadAsItComes(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close() //nolint:errcheck // The test is over.
	data := readFile(t, render(t, "live.mp4", pattern+x264+"-movflags frag_keyframe+empty_moov"))
	go writer.Write(data) //nolint:errcheck // The reader stops early.
	file, seekable, err := fromPipe(reader)
	require.NoError(t, err)
	defer file.Close() //nolint:errcheck // It was only read.
	require.False(t, seekable)
	got := make([]byte, len(data))
	_, err = io.ReadFull(file, got)
	require.NoError(t, err)
	require.Equal(t, data, got)
}
