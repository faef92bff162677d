package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// reading is a face with its attributes, as users read it.
type reading struct {
	Box                              scene.Box
	Yaw, Pitch, Roll, Smile, Clarity float64
	EyesOpen                         float64 `json:"eyes_open"`
	Blink                            bool
	Gaze                             []float64
}

// readFace analyses a file that has one clear face in every frame.
func readFace(t *testing.T, args ...string) (readings []reading) {
	t.Helper()
	_, text := analyze(t, args...)
	for line := range strings.Lines(text) {
		var frame struct{ Faces []reading }
		require.NoError(t, json.Unmarshal([]byte(line), &frame))
		require.Len(t, frame.Faces, 1, line)
		require.GreaterOrEqual(t, frame.Faces[0].Clarity, 0.5, line)
		readings = append(readings, frame.Faces[0])
	}
	return readings
}

func blinksIn(readings []reading) (frames []int) {
	for frame, r := range readings {
		if r.Blink {
			frames = append(frames, frame)
		}
	}
	return frames
}

// atEachSize runs a test on a face near the smallest that is read, and on a large one.
func atEachSize(t *testing.T, test func(t *testing.T, height float64)) {
	for _, height := range []float64{56, 112} {
		t.Run(fmt.Sprint(height, " px"), func(t *testing.T) {
			if name, _ := assets.Detector(); name != "YuNet" && height < 96 {
				t.Skip("needs YuNet, whose boxes are as high as the face")
			}
			test(t, height)
		})
	}
}

func TestRollFollowsAHeadThatRocks(t *testing.T) {
	atEachSize(t, func(t *testing.T, height float64) {
		clip := puppet{height, 45, func(frame int) pose { return pose{roll: 30 * math.Sin(float64(frame)*2*math.Pi/45)} }}
		readings := readFace(t, clip.mp4(t))
		var total float64
		for frame, r := range readings {
			require.InDelta(t, clip.pose(frame).roll, r.Roll, 4, "frame %d", frame)
			require.InDelta(t, 0, r.Yaw, 10, "frame %d", frame)
			require.Greater(t, r.Smile, 0.5, "frame %d", frame)
			total += math.Abs(clip.pose(frame).roll - r.Roll)
		}
		require.Empty(t, blinksIn(readings))
		t.Logf("mean error %.1f degrees", total/float64(len(readings)))
	})
}

func TestGazeFollowsTheIrisesOfAStillHead(t *testing.T) {
	looks := []pose{{gazeYaw: -30}, {gazeYaw: -15}, {}, {gazeYaw: 15}, {gazeYaw: 30}, {gazePitch: 15}, {gazePitch: -15}}
	const framesEach = 7
	atEachSize(t, func(t *testing.T, height float64) {
		clip := puppet{height, framesEach * len(looks), func(frame int) pose {
			look := looks[frame/framesEach]
			look.painted, look.roll = true, portraitRoll
			return look
		}}
		var yaws, pitches [7]float64
		for frame, r := range readFace(t, clip.mp4(t)) {
			require.Len(t, r.Gaze, 2, "frame %d", frame)
			yaws[frame/framesEach] += r.Gaze[0] / framesEach
			pitches[frame/framesEach] += r.Gaze[1] / framesEach
		}
		t.Logf("yaws %.0f, pitches %.0f", yaws, pitches)
		require.InDeltaSlice(t, []float64{-30, -15, 0, 15, 30, 0, 0}, yaws[:], 13)
		require.IsIncreasing(t, yaws[:5])
		require.InDelta(t, 60, yaws[4]-yaws[0], 18)
		// The lids hide much of an iris that moves up or down, so that reads about half as far.
		require.InDelta(t, 0, pitches[2], 9)
		require.InDelta(t, 22, pitches[5]-pitches[6], 13)
	})
}

func TestEachBlinkCountsOnceAndShutEyesAreNone(t *testing.T) {
	// One frame, three across a keyframe, two that end at one, over a second, and two that begin at one.
	shut := [][2]int{{6, 6}, {14, 16}, {28, 29}, {36, 52}, {60, 61}}
	atEachSize(t, func(t *testing.T, height float64) {
		clip := puppet{height, 68, func(frame int) pose {
			return pose{shut: slices.ContainsFunc(shut, func(span [2]int) bool { return frame >= span[0] && frame <= span[1] })}
		}}
		readings := readFace(t, "--executors", "3", clip.mp4(t))
		for frame, r := range readings {
			require.Equal(t, clip.pose(frame).shut, r.EyesOpen < 0.5, "frame %d: %+v", frame, r)
			require.Equal(t, clip.pose(frame).shut, r.Gaze == nil, "frame %d", frame)
		}
		require.Equal(t, []int{7, 17, 30, 62}, blinksIn(readings))
	})
}

// The demo's talking head is real footage. Its eyes are shut in frame 42, and nearly so in frame 92.
func TestARealBlinkIsFound(t *testing.T) {
	demo := filepath.Join(t.TempDir(), "demo.mp4")
	require.NoError(t, os.WriteFile(demo, assets.Demo(), 0o600))
	readings := readFace(t, convert(t, "", demo, "-vf crop=400:560:440:100,scale=200:280 -frames:v 85 -g 43 -preset superfast", "head.mp4"))
	require.Equal(t, []int{43}, blinksIn(readings))
}

func TestAttributesAreOfTheUprightPictureInEitherRange(t *testing.T) {
	plain := puppet{frames: 1, pose: func(int) pose { return pose{roll: 15, gazeYaw: 25, painted: true} }}.mp4(t)
	want := readFace(t, plain)[0]
	requireLike := func(name, file string, mirror float64) {
		got := readFace(t, file)[0]
		require.InDelta(t, mirror*want.Roll, got.Roll, 2.5, name)
		require.InDelta(t, mirror*want.Yaw, got.Yaw, 6, name)
		require.InDelta(t, mirror*want.Gaze[0], got.Gaze[0], 8, name)
		require.InDelta(t, want.Pitch, got.Pitch, 3, name)
		require.InDelta(t, want.Smile, got.Smile, 0.1, name)
		require.InDelta(t, want.EyesOpen, got.EyesOpen, 0.15, name)
	}
	requireLike("full range", convert(t, "", plain, "-pix_fmt yuvj420p -crf 10", "full.mp4"), 1)
	requireLike("mirrored", convert(t, "-display_hflip", plain, "-c copy", "mirrored.mp4"), -1)
	lying := convert(t, "", plain, "-vf transpose=clock -crf 10", "lying.mp4")
	requireLike("turned", convert(t, "-display_rotation 90", lying, "-c copy", "turned.mp4"), 1)
}

func TestAPhotoIsRead(t *testing.T) {
	photo := convert(t, "", portraitFile, "-vf crop=301:255:74:0 -q:v 3", "photo.jpg")
	r := readFace(t, photo)[0]
	require.InDelta(t, portraitRoll, r.Roll, 2)
	require.Greater(t, min(r.Smile, r.EyesOpen), 0.8)
	require.InDeltaSlice(t, []float64{0, 0}, r.Gaze, 8)

	_, text := analyze(t, "--no-attributes", photo)
	require.Regexp(t, `"score":[0-9.]+}]}\n$`, text)
}

func TestAPhoneReadsAFaceAsANativeNodeDoes(t *testing.T) {
	t.Parallel()
	file := puppet{frames: 15, pose: func(int) pose { return pose{roll: -12, gazeYaw: -25, painted: true} }}.mp4(t)
	want := readFace(t, file)[7]

	a := startAppliance(t, "--executors", "0")
	a.addPhone("phone", 1)
	a.addCamera(api.CameraConfig{Name: "stage", URL: file})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	lines, err := a.Results(ctx, "stage")
	require.NoError(t, err)
	defer func() { _ = lines.Close() }()
	var frame struct{ Faces []reading }
	for decoder := json.NewDecoder(lines); len(frame.Faces) == 0; {
		require.NoError(t, decoder.Decode(&frame))
	}
	got := frame.Faces[0]
	require.InDeltaSlice(t, []float64{want.Yaw, want.Pitch, want.Roll}, []float64{got.Yaw, got.Pitch, got.Roll}, 5)
	require.InDeltaSlice(t, []float64{want.Smile, want.EyesOpen, want.Clarity}, []float64{got.Smile, got.EyesOpen, got.Clarity}, 0.15)
	require.InDeltaSlice(t, want.Gaze, got.Gaze, 10)
}
