package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

// ffmpegFile has FFmpeg write a file of this name, and returns its path.
func ffmpegFile(tb testing.TB, name string, args ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	require.Zero(tb, start(tb, nil, "ffmpeg", slices.Concat([]string{"-v", "error", "-nostdin"}, args, []string{path})...).wait())
	return path
}

// encode runs FFmpeg with these arguments, and returns the path of the file that it wrote.
func encode(tb testing.TB, name, arguments string) string {
	tb.Helper()
	return ffmpegFile(tb, name, strings.Fields(arguments)...)
}

// convert runs FFmpeg on a file, and returns the new one.
func convert(t *testing.T, inputFlags, input, outputFlags, name string) string {
	t.Helper()
	return ffmpegFile(t, name, slices.Concat(strings.Fields(inputFlags), []string{"-i", input}, strings.Fields(outputFlags))...)
}

// filtered renders a clip through an FFmpeg filter graph.
func filtered(t *testing.T, clip scene.Clip, graph string) string {
	t.Helper()
	return ffmpegFile(t, "filtered.mp4", "-i", clip.Y4M(t), "-filter_complex", graph,
		"-c:v", "libx264", "-preset", "superfast", "-crf", "20", "-g", "15", "-profile:v", "baseline")
}

// looped writes a clip several times over, without encoding it again.
func looped(tb testing.TB, clip scene.Clip, extraLaps string) string {
	return ffmpegFile(tb, "talk.mkv", "-stream_loop", extraLaps, "-i", clip.MP4(tb), "-c", "copy")
}
