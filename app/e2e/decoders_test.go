package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// nvidia is a folder with the stand-in driver of testdata/nvidia.c.
type nvidia string

func buildNVIDIA(t *testing.T) nvidia {
	if runtime.GOOS != "linux" {
		t.Skip("FFmpeg has NVDEC only on Linux")
	}
	dir := t.TempDir()
	script := `cc -O1 -shared -fPIC -o "$0/libcuda.so.1" testdata/nvidia.c $(pkg-config --cflags --libs libavcodec libavutil) &&
		ln -s libcuda.so.1 "$0/libnvcuvid.so.1"`
	output, err := exec.Command("sh", "-c", script, dir).CombinedOutput()
	require.NoError(t, err, "%s", output)
	driver := nvidia(dir)
	driver.teach(t, "../../assets/sample.h264", 1280, 720)
	return driver
}

// teach lets the driver decode a file, and no other of its size.
func (n nvidia) teach(t *testing.T, file string, width, height int) {
	sets := filepath.Join(string(n), fmt.Sprintf("%dx%d", (width+15)&^15, (height+15)&^15))
	require.Zero(t, start(t, nil, "ffmpeg", "-v", "error", "-i", file, "-c", "copy", "-frames:v", "1",
		"-bsf:v", "h264_mp4toannexb,filter_units=pass_types=7|8", "-f", "h264", sets).wait())
}

// env sets a fault that strikes at a picture. A trial decodes 45.
func (n nvidia) env(fault string, at int) []string {
	return []string{
		"LD_LIBRARY_PATH=" + string(n) + ":" + os.Getenv("LD_LIBRARY_PATH"), "NVIDIA_SETS=" + string(n),
		"NVIDIA_FAULT=" + fault, fmt.Sprint("NVIDIA_FAULT_AT=", at),
	}
}

func TestHardwareDecoding(t *testing.T) {
	t.Parallel()
	driver := buildNVIDIA(t)
	clip := scene.Clip{Faces: 2, FPS: 15, Seconds: 4, GOP: 15, Width: 640, Height: 360}
	file := clip.MP4(t)
	driver.teach(t, file, clip.Width, clip.Height)

	for _, fault := range []string{"error", "hang", "crash"} {
		t.Run("no frame is lost in mid-GOP to "+fault, func(t *testing.T) {
			t.Parallel()
			a := startApplianceWith(t, driver.env(fault, 50), "--decoder", "nvdec")
			decoderIs := func(name string) {
				waitFor(t, "the card to show "+name, func() bool { return strings.HasSuffix(a.node("appliance").Decoder, name) })
			}
			decoderIs("nvdec")
			a.addCamera(api.CameraConfig{Name: "hall", URL: file, MaxDelay: 10})
			results := a.follow("hall")
			decoderIs("software")
			worker := a.worker().Pid
			results.more(2 * clip.FPS)
			results.requireWhole(clip)
			require.Equal(t, worker, a.worker().Pid)
			require.Equal(t, map[bool]int{true: 1}[fault == "crash"], strings.Count(a.stderr.String(), "the worker stopped"))
		})
	}

	t.Run("a forced decoder that is wrong is refused", func(t *testing.T) {
		node := start(t, driver.env("pixels", 20), binary(t), "analyze", "--decoder", "nvdec", file)
		require.Equal(t, 1, node.wait())
		require.Contains(t, node.stderr.String(), "--decoder nvdec does not work here: its pictures are wrong")
	})

	t.Run("a file", func(t *testing.T) {
		clip := scene.Clip{Faces: 2, FPS: 15, Seconds: 3, GOP: 10, BFrames: 2, Width: 600, Height: 338}
		file := clip.MP4(t)
		analyzeWith := func(env ...string) (results []result, stderr string) {
			p := start(t, append(driver.env("", 0), env...), binary(t), "analyze", "--no-attributes", "--decoder", "nvdec", "--executors", "2", file)
			require.Zero(t, p.wait())
			readResults(strings.NewReader(p.stdout.String()), func(line result) { results = append(results, line) })
			require.Len(t, results, clip.Frames())
			require.GreaterOrEqual(t, shareFound(clip, results, 0), 0.95)
			return results, p.stderr.String()
		}
		_, stderr := analyzeWith()
		require.Contains(t, stderr, "it refuses h264 at 600x338")

		driver.teach(t, file, clip.Width, clip.Height)
		_, stderr = analyzeWith()
		require.Empty(t, stderr)
		analyzeWith("NVIDIA_SESSIONS=1")
	})
}
