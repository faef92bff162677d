package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

func analyze(t *testing.T, args ...string) (results []result, text string) {
	t.Helper()
	text, stderr, status := run(t, append([]string{"analyze"}, args...)...)
	require.Zero(t, status, stderr)
	require.Empty(t, stderr)
	readResults(strings.NewReader(text), func(line result) { results = append(results, line) })
	return results, text
}

func TestAnalyzeFindsFacesAndKeepsTheirNumbers(t *testing.T) {
	clip := scene.Clip{Faces: 2, FPS: 15, Seconds: 4, GOP: 10, BFrames: 2}
	file := clip.MP4(t)
	for _, flags := range [][]string{{"--mode", "video"}, {"--mode", "static"}, {"--lookahead", "0"}} {
		results, _ := analyze(t, append(flags, file)...)
		require.Len(t, results, clip.Frames())
		require.GreaterOrEqual(t, shareFound(clip, results, 0), 0.95, flags)
		tracks := map[int]bool{}
		for i, line := range results {
			require.Equal(t, i, line.Frame)
			require.InDelta(t, float64(i)/15, line.Time, 0.001)
			for _, face := range line.Faces {
				tracks[face.Track] = true
			}
		}
		require.Equal(t, map[int]bool{1: true, 2: true}, tracks, flags)
	}
}

func TestAnalyzeDoesNotDependOnTheNumberOfExecutors(t *testing.T) {
	file := scene.Clip{Faces: 3, Seconds: 5, GOP: 7}.MP4(t)
	_, alone := analyze(t, "--executors", "1", file)
	for _, executors := range []string{"2", "5"} {
		_, shared := analyze(t, "--executors", executors, file)
		require.Equal(t, alone, shared)
	}
}

func TestAnalyzeRefusesWhatIsNoVideo(t *testing.T) {
	dir := t.TempDir()
	sound, text := filepath.Join(dir, "sound.wav"), filepath.Join(dir, "notes.mp4")
	require.Zero(t, start(t, nil, "ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=d=0.2", sound).wait())
	require.NoError(t, os.WriteFile(text, []byte("doors open at seven"), 0o600))

	for file, want := range map[string]string{filepath.Join(dir, "missing.mp4"): "missing.mp4", sound: "video", text: "video"} {
		stdout, stderr, status := run(t, "analyze", file)
		require.Equal(t, 1, status)
		require.Empty(t, stdout)
		require.Contains(t, stderr, want)
		require.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}
