package opencv_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/assets/scene"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
)

func model() facedetect.Model {
	name, data := assets.Detector()
	return facedetect.Model{Name: name, Data: data}
}

func needYuNet(t *testing.T) {
	if model().Name != facedetect.YuNet {
		t.Skip("this needs YuNet")
	}
}

// sharedDetector saves compiling the networks for each test.
var sharedDetector = sync.OnceValues(func() (*facedetect.Detector, error) { return facedetect.New(model(), opencv.Load) })

func search(t testing.TB, settings facedetect.Settings, frames []*codec.Frame) (results []facedetect.Result) {
	t.Helper()
	detector, err := sharedDetector()
	require.NoError(t, err)
	sequence := detector.Begin(settings)
	defer sequence.Close()
	for _, frame := range frames {
		ready, err := sequence.Add(frame)
		require.NoError(t, err)
		results = append(results, ready...)
	}
	rest, err := sequence.End()
	require.NoError(t, err)
	require.Len(t, rest, len(frames)-len(results))
	return append(results, rest...)
}

// requireFaces checks that a result has these faces and no others, and returns their numbers.
func requireFaces(t *testing.T, want []scene.Box, result facedetect.Result) (tracks []int) {
	t.Helper()
	require.Len(t, result.Faces, len(want), "at %v", result.PTS)
	for _, b := range want {
		box := facedetect.Box{float32(b[0]), float32(b[1]), float32(b[2]), float32(b[3])}
		i := slices.IndexFunc(result.Faces, func(face facedetect.Face) bool { return face.Box.IoU(box) >= 0.5 })
		require.NotEqual(t, -1, i, "at %v, %v is not among %v", result.PTS, box, result.Faces)
		tracks = append(tracks, result.Faces[i].Track)
	}
	return tracks
}

func everySetting() map[string]facedetect.Settings {
	usual := facedetect.DefaultSettings()
	return map[string]facedetect.Settings{
		"default":      usual,
		"no lookahead": {Mode: facedetect.Video},
		"static":       {Mode: facedetect.Static},
		"careful":      {Mode: facedetect.Video, Lookahead: usual.Lookahead, Careful: true},
		"sparse":       {Mode: facedetect.Video, Lookahead: usual.Lookahead, Sparse: true},
	}
}

func TestMovingFacesAreFoundInEveryFrameUnderOneNumber(t *testing.T) {
	clip := scene.Clip{Faces: 3, Seconds: 1}
	frames := clip.Decoded(t)
	for name, settings := range everySetting() {
		t.Run(name, func(t *testing.T) {
			if settings.Careful {
				needYuNet(t)
			}
			results := search(t, settings, frames)
			tracks := requireFaces(t, clip.Boxes(0), results[0])
			require.ElementsMatch(t, []int{1, 2, 3}, tracks)
			for i, result := range results {
				require.Equal(t, tracks, requireFaces(t, clip.Boxes(i), result))
			}
		})
	}
}

func TestCutsLeadIntoAndOutOfAnEmptyRoom(t *testing.T) {
	clips := []scene.Clip{{Faces: 3, Seconds: 1}, {Seconds: 1}, {Faces: 2, Seconds: 1}}
	var frames []*codec.Frame
	for i, clip := range clips {
		frames = append(frames, clip.Decoded(t)[5*i:][:5]...)
	}
	for i, result := range search(t, facedetect.DefaultSettings(), frames) {
		requireFaces(t, clips[i/5].Boxes(i), result)
	}
}

// stored returns the plane that the orientation turns into p.
func stored(p codec.Plane, orientation codec.Orientation) codec.Plane {
	for range orientation.QuarterTurns {
		turned := codec.Plane{Pix: make([]byte, len(p.Pix)), Width: p.Height, Height: p.Width, Stride: p.Height}
		for i, sample := range p.Pix {
			turned.Pix[(p.Width-1-i%p.Width)*turned.Stride+i/p.Width] = sample
		}
		p = turned
	}
	if orientation.Mirror {
		p.Pix = slices.Clone(p.Pix)
		for row := range slices.Chunk(p.Pix, p.Stride) {
			slices.Reverse(row)
		}
	}
	return p
}

func TestRotatedAndMirroredFramesGiveTheUprightResult(t *testing.T) {
	clip := scene.Clip{Faces: 2, Width: 360, Height: 640, Seconds: 1}
	frames := clip.Decoded(t)[:4]
	want := search(t, facedetect.DefaultSettings(), frames)
	requireFaces(t, clip.Boxes(0), want[0])
	for i := 1; i < 8; i++ {
		o := codec.Orientation{QuarterTurns: i % 4, Mirror: i >= 4}
		var turned []*codec.Frame
		for _, f := range frames {
			turned = append(turned, &codec.Frame{Y: stored(f.Y, o), U: stored(f.U, o), V: stored(f.V, o), FullRange: true, Orientation: o, PTS: f.PTS})
		}
		require.Equal(t, want, search(t, facedetect.DefaultSettings(), turned), "%+v", o)
	}
}

func TestAFaceThatFillsThePicture(t *testing.T) {
	clip := scene.Clip{Faces: 1, Width: 1280, Height: 720, FPS: 1, Seconds: 1}
	frame, face := clip.Decoded(t)[0], clip.Boxes(0)[0]
	const margin = 10
	left, top, side := int(face[0]+face[2]/2-face[3]/2-margin)&^1, int(face[1]-margin)&^1, int(face[3]+2*margin)&^1
	for plane, shrink := range map[*codec.Plane]int{&frame.Y: 1, &frame.U: 2, &frame.V: 2} {
		plane.Pix, plane.Width, plane.Height = plane.Pix[top/shrink*plane.Stride+left/shrink:], side/shrink, side/shrink
	}
	face[0], face[1] = face[0]-float64(left), face[1]-float64(top)
	for _, minFace := range []float64{0, 0.02, 0.5, 0.85} {
		t.Run(fmt.Sprint("min_face ", minFace), func(t *testing.T) {
			results := search(t, facedetect.Settings{Mode: facedetect.Video, MinFace: minFace}, []*codec.Frame{frame})
			requireFaces(t, []scene.Box{face}, results[0])
		})
	}
}

func TestSmallFacesNeedALowerMinFaceOrCare(t *testing.T) {
	needYuNet(t)
	clip := scene.Clip{Faces: 24, Width: 1920, Height: 1080, FPS: 1, Seconds: 1} // Faces of 2.8%.
	frames := clip.Decoded(t)
	require.Less(t, len(search(t, facedetect.DefaultSettings(), frames)[0].Faces), clip.Faces/2)
	requireFaces(t, clip.Boxes(0), search(t, facedetect.Settings{Mode: facedetect.Video, MinFace: 0.02}, frames)[0])
	requireFaces(t, clip.Boxes(0), search(t, everySetting()["careful"], frames)[0])
}

func TestFacesInADarkRoom(t *testing.T) {
	needYuNet(t)
	clip := scene.Clip{Faces: 8, FPS: 1, Seconds: 1}
	frames := clip.Decoded(t)
	const dimming = 24
	for i, luma := range frames[0].Y.Pix {
		frames[0].Y.Pix[i] = luma / dimming
	}
	for _, plane := range []codec.Plane{frames[0].U, frames[0].V} {
		for i, chroma := range plane.Pix {
			plane.Pix[i] = uint8(128 + (int(chroma)-128)/dimming)
		}
	}
	requireFaces(t, clip.Boxes(0), search(t, facedetect.DefaultSettings(), frames)[0])
}

func BenchmarkASecondOf720p(b *testing.B) {
	frames := scene.Clip{Faces: 4, Width: 1280, Height: 720, Seconds: 1}.Decoded(b)
	for name, settings := range everySetting() {
		b.Run(name, func(b *testing.B) {
			search(b, settings, frames)
			for b.Loop() {
				search(b, settings, frames)
			}
		})
	}
}
