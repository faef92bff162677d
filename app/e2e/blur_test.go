package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// skipUnlessBlurring checks the refusal of a build that cannot blur.
func skipUnlessBlurring(t *testing.T) {
	if name, _ := assets.Detector(); name == facedetect.BlazeFace {
		_, stderr, status := run(t, "analyze", "--blur", filepath.Join(t.TempDir(), "out.mp4"), "in.mp4")
		require.Equal(t, 1, status)
		require.Contains(t, stderr, "YuNet")
		t.Skip("blurring needs YuNet")
	}
}

// toolOutput runs ffmpeg or ffprobe with space-separated arguments.
func toolOutput(t *testing.T, tool, arguments string) string {
	t.Helper()
	output, err := exec.Command(tool, strings.Fields("-v error "+arguments)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestBlurredCopyHasTheSoundAndNoFace(t *testing.T) {
	skipUnlessBlurring(t)
	clip := scene.Clip{Faces: 2, GOP: 10, BFrames: 2}
	t.Setenv("MOBILESTORM_BINARY", binary(t))
	t.Chdir(t.TempDir())
	upright := clip.MP4(t)
	toolOutput(t, "ffmpeg", "-i "+upright+" -vf transpose=clock sideways.mp4 -frames:v 1 cover.jpg")
	toolOutput(t, "ffmpeg", "-display_rotation 90 -i sideways.mp4 -f lavfi -i sine=d=2 -i "+upright+" -i cover.jpg "+
		"-map 0 -map 1 -map 2 -map 3 -c:v copy -disposition:v:2 attached_pic -metadata title=Names phone.mp4")

	results, _ := analyze(t, "--blur", "public.mp4", "phone.mp4")
	require.GreaterOrEqual(t, shareFound(clip, results, 0), 0.95)
	require.Equal(t, "h264,640,360,30\naac,88\n\n",
		toolOutput(t, "ffprobe", "-of csv=p=0 -show_entries stream=codec_name,width,height,nb_frames:stream_side_data:format_tags=title public.mp4"))
	sound := func(file string) string { return toolOutput(t, "ffmpeg", "-i "+file+" -map 0:a -f md5 -") }
	require.Equal(t, sound("phone.mp4"), sound("public.mp4"))

	// The middle of each face has lost its detail, and the rest of the picture is as it was.
	grey := func(file string) string { return toolOutput(t, "ffmpeg", "-i "+file+" -pix_fmt gray -f rawvideo -") }
	before, after := grey(upright), grey("public.mp4")
	edges := func(video string, frame int, box scene.Box) (sum int) {
		for y := int(box[1] + box[3]/5); y < int(box[1]+box[3]*4/5); y++ {
			for x := int(box[0] + box[2]/5); x < int(box[0]+box[2]*4/5); x++ {
				at := (frame*360+y)*640 + x
				step := int(video[at]) - int(video[at-2*640])
				sum += step * step
			}
		}
		return sum
	}
	for frame := range clip.Frames() {
		for _, box := range clip.Boxes(frame) {
			require.Less(t, edges(after, frame, box), edges(before, frame, box)/20, "frame %d", frame)
		}
		corner := frame * 360 * 640
		require.InDelta(t, before[corner], after[corner], 6)
	}
}

func TestBlurLeavesNoFileUnlessItIsWhole(t *testing.T) {
	skipUnlessBlurring(t)
	source, dir := scene.Clip{Faces: 1}.MP4(t), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	toolOutput(t, "ffmpeg", "-stream_loop 200 -i "+source+" -c copy "+in("long.mp4"))
	require.NoError(t, os.Symlink(in("long.mp4"), in("link.mp4")))
	require.NoError(t, os.WriteFile(in("out.mp4"), []byte("earlier"), 0o600))

	for _, c := range []struct{ output, input, want string }{
		{"long.mp4", in("long.mp4"), "overwrite its input"},
		{"link.mp4", in("long.mp4"), "overwrite its input"},
		{"out.avi", source, "ends in .mp4"},
		{"nowhere/out.mp4", source, "cannot write"},
		{"out.mp4", "-", "pipe"},
		{"out.mp4", in("missing.mp4"), "missing.mp4"},
	} {
		_, stderr, status := run(t, "analyze", "--blur", in(c.output), c.input)
		require.Equal(t, 1, status)
		require.Contains(t, stderr, c.want)
	}
	interrupted := start(t, nil, binary(t), "analyze", "--blur", in("out.mp4"), in("long.mp4"))
	interrupted.await(`"frame":20,`)
	interrupted.signalGroup(syscall.SIGINT)
	require.Equal(t, 1, interrupted.wait())

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 3)
	earlier, err := os.ReadFile(in("out.mp4"))
	require.NoError(t, err)
	require.Equal(t, "earlier", string(earlier))
}

func TestBlurKeepsWhatThereIsOfAFileThatIsCutShort(t *testing.T) {
	skipUnlessBlurring(t)
	cut, blurred := filepath.Join(t.TempDir(), "cut.mp4"), filepath.Join(t.TempDir(), "out.mp4")
	toolOutput(t, "ffmpeg", "-i "+scene.Clip{Faces: 1}.MP4(t)+" -c copy -movflags faststart "+cut)
	info, err := os.Stat(cut)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(cut, info.Size()/2))

	results, stderr, status := run(t, "analyze", "--blur", blurred, cut)
	require.Zero(t, status, stderr)
	require.Contains(t, stderr, "warning: the file is cut short")
	require.Equal(t, fmt.Sprintln(strings.Count(results, "\n")), toolOutput(t, "ffprobe", "-of csv=p=0 -show_entries stream=nb_frames "+blurred))
}
