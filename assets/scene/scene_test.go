package scene

import (
	"image"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The pixels under a box must be the same in every frame, and unlike those a few pixels aside.
func TestBoxesFollowTheRenderedFaces(t *testing.T) {
	clip := Clip{Faces: 3}
	for _, path := range []string{clip.MP4(t), clip.Y4M(t)} {
		const width, height = 640, 360
		luma, err := exec.Command("ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "gray", "-").Output()
		require.NoError(t, err)
		require.Len(t, luma, clip.Frames()*width*height)
		corner := func(frame int, box Box) int { return (frame*height+int(box[1]))*width + int(box[0]) }
		for frame := range clip.Frames() {
			for i, box := range clip.Boxes(frame) {
				first := corner(0, clip.Boxes(0)[i])
				difference := func(at int) (sum int) {
					for y := range int(box[3]) {
						for x := range int(box[2]) {
							d := int(luma[first+y*width+x]) - int(luma[at+y*width+x])
							sum += d * d
						}
					}
					return sum
				}
				for _, aside := range []int{-1, 1, -width, width} {
					require.Less(t, difference(corner(frame, box)), difference(corner(frame, box)+aside), "frame %d, face %d", frame, i)
				}
			}
		}
	}
}

func TestCardsMoveInsideThePictureWithoutTouching(t *testing.T) {
	for _, clip := range []Clip{{Faces: 1}, {Faces: 5, Seconds: 9}, {Faces: 2, Width: 360, Height: 640, Seconds: 7}} {
		clip = clip.withDefaults()
		for frame := range clip.Frames() {
			for i := range clip.Faces {
				card := clip.card(i, frame)
				require.True(t, card.In(image.Rect(0, 0, clip.Width, clip.Height)))
				require.False(t, i > 0 && card.Overlaps(clip.card(i-1, frame)))
				require.NotEqual(t, card, clip.card(i, frame+clip.FPS))
			}
		}
	}
}

func TestGOPAndBFrames(t *testing.T) {
	path := Clip{FPS: 14, Seconds: 1, GOP: 7, BFrames: 2}.MP4(t)
	types, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "frame=pict_type", "-of", "default=nw=1:nk=1", path).Output()
	require.NoError(t, err)
	require.Equal(t, "IBBPBBPIBBPBBP", strings.Join(strings.Fields(string(types)), ""))
}

func TestIoU(t *testing.T) {
	require.InDelta(t, 1.0/3, Box{0, 0, 2, 2}.IoU(Box{1, 0, 2, 2}), 1e-9)
	require.Zero(t, Box{0, 0, 2, 2}.IoU(Box{5, 5, 2, 2}))
}
