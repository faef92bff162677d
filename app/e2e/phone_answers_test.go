package e2e

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
)

type phoneAnswer struct {
	Width, Height int
	Time          float64
	Faces         []struct {
		Box        scene.Box
		Yaw, Smile *float64
	}
}

func parseAnswers(t *testing.T, lines io.Reader) (answers []phoneAnswer) {
	t.Helper()
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var frame phoneAnswer
		require.NoError(t, decoder.Decode(&frame))
		answers = append(answers, frame)
	}
	return answers
}

// answersTo returns what "analyze" and the cluster each make of a file.
func (a *appliance) answersTo(t *testing.T, file string) (native, cluster []phoneAnswer) {
	t.Helper()
	stdout, stderr, status := run(t, "analyze", file)
	require.Zero(t, status, stderr)
	lines, err := a.JobResults(t.Context(), a.finishJob(file).ID, 0)
	require.NoError(t, err)
	defer lines.Close()
	return parseAnswers(t, strings.NewReader(stdout)), parseAnswers(t, lines)
}

// The same picture comes in forms that take different paths through a browser.
func TestAPhoneGivesANativeNodesAnswers(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	a.addPhone("phone", 1)
	source := scene.Clip{Faces: 1, FPS: 5, Seconds: 2, BFrames: 2}.MP4(t)
	for name, conversion := range map[string]string{
		"trimmed.mp4":   "-ss 0.3 -i SOURCE -c copy",
		"mirrored.mp4":  "-display_hflip -i SOURCE -c copy",
		"ten-bit.mp4":   "-i SOURCE -c:v libx264 -preset ultrafast -pix_fmt yuv422p10le",
		"odd-size.webm": "-i SOURCE -c:v libvpx -deadline realtime -b:v 1M -s 639x359",
	} {
		args := strings.Fields(conversion)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "SOURCE", source)
		}
		file := ffmpegFile(t, name, args...)

		want, got := a.answersTo(t, file)
		require.Len(t, got, len(want), name)
		for i, frame := range want {
			require.Equal(t, []any{frame.Width, frame.Height, frame.Time}, []any{got[i].Width, got[i].Height, got[i].Time}, name)
			require.Len(t, got[i].Faces, 1, name)
			face, native := got[i].Faces[0], frame.Faces[0]
			require.Greater(t, face.Box.IoU(native.Box), 0.8, name)
			require.InDelta(t, *native.Yaw, *face.Yaw, 5, name)
			require.InDelta(t, *native.Smile, *face.Smile, 0.2, name)
		}
	}
}
