package cameratest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// ClapAt is when a clip from Clapper flashes and beeps.
const ClapAt = 600 * time.Millisecond

// Clapper makes a file of two seconds, black and silent but for one flash and one beep at the same
// moment. Its video is H.264 without B-frames, unless options for FFmpeg say otherwise.
func Clapper(t testing.TB, name, options string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	const sources = "-f lavfi -i color=black:s=64x64:r=25:d=2,drawbox=c=white:t=fill:enable='between(t,0.59,0.8)' " +
		"-f lavfi -i aevalsrc='between(t,0.6,0.8)*sin(6000*t)/2':s=48000:d=2 -c:v libx264 -bf 0 -g 25 "
	FFmpeg(t, nil, append(strings.Fields(sources+options), path)...)
	return path
}

// Clap returns when a player would first show a flash and play a beep.
func Clap(t testing.TB, path string) (flash, beep time.Duration) {
	t.Helper()
	report, err := exec.CommandContext(t.Context(), "ffmpeg", "-nostats", "-i", path,
		"-vf", "blackdetect=d=0.05", "-af", "silencedetect=n=0.05:d=0.05", "-f", "null", "-").CombinedOutput()
	require.NoError(t, err, "%s", report)
	first := func(event string) time.Duration {
		match := regexp.MustCompile(event + `: ?([\d.]+)`).FindSubmatch(report)
		require.NotNil(t, match, "no %s in %s", event, report)
		at, err := time.ParseDuration(string(match[1]) + "s")
		require.NoError(t, err)
		return at
	}
	return first("black_end"), first("silence_end")
}
