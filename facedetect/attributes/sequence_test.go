package attributes

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// readGOP reads one second of video.
func readGOP(t testing.TB, reader *Reader, settings facedetect.Settings, search *fakeSearch) []facedetect.Result {
	t.Helper()
	c := camera{interval: interval}
	sequence := reader.Begin(settings, search)
	defer sequence.Close()
	results, err := c.play(sequence, 15)
	require.NoError(t, err)
	rest, err := sequence.End()
	require.NoError(t, err)
	require.Zero(t, c.open)
	require.Len(t, append(results, rest...), 15)
	return append(results, rest...)
}

func tracksRead(result facedetect.Result) (tracks []int) {
	for _, face := range result.Faces {
		if face.Attributes != nil {
			tracks = append(tracks, face.Track)
		}
	}
	return tracks
}

func TestEveryFrameIsReadFromAFewRunsOfTheMesh(t *testing.T) {
	for runs, settings := range map[int]facedetect.Settings{3: {}, 1: {Sparse: true}, 15: {Mode: facedetect.Static}} {
		mesh := &fakeMesh{logit: 10}
		for _, result := range readGOP(t, mesh.reader(), settings, facesOf(47, 48)) {
			require.Equal(t, []int{2}, tracksRead(result))
		}
		require.Equal(t, runs, mesh.runs, "%+v", settings)
	}
}

func TestTheMeshIsLoadedOnceAndOnlyForAFace(t *testing.T) {
	mesh := &fakeMesh{}
	reader := mesh.reader()
	readGOP(t, reader, facedetect.Settings{}, facesOf(30))
	require.Zero(t, mesh.loads)
	first := readGOP(t, reader, facedetect.Settings{}, facesOf(60))
	require.Equal(t, first, readGOP(t, reader, facedetect.Settings{}, facesOf(60)), "a GOP owes nothing to the one before")
	require.Equal(t, 1, mesh.loads)
	reader.Close()
	require.Zero(t, mesh.open)
}

func TestACrowdCostsNoMoreThanItsLargestFaces(t *testing.T) {
	heights := slices.Repeat([]float32{50}, 40)
	copy(heights[20:], slices.Repeat([]float32{70}, 12))
	for _, c := range []struct {
		sparse      bool
		faces, runs int
	}{{false, 12, 24}, {true, 4, 8}} {
		// This mesh never settles, so it takes every run that it may.
		mesh := &fakeMesh{logit: 10, astray: 18}
		for _, result := range readGOP(t, mesh.reader(), facedetect.Settings{Mode: facedetect.Static, Sparse: c.sparse}, facesOf(heights...)) {
			require.Equal(t, []int{21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32}[:c.faces], tracksRead(result))
		}
		require.Equal(t, 15*c.runs, mesh.runs)
	}
}

func TestAFaceOnTheEdgeOfTheSmallestSizeDoesNotFlicker(t *testing.T) {
	heights := []float32{46, 48, 46, 44, 39, 46}
	search := &fakeSearch{faces: func(frame int) []facedetect.Face { return facesOf(heights[min(frame, 5)]).faces(0) }}
	results := readGOP(t, (&fakeMesh{}).reader(), facedetect.Settings{}, search)
	for frame, read := range []bool{false, true, true, true, false, false} {
		require.Equal(t, read, results[frame].Faces[0].Attributes != nil, "frame %d", frame)
	}
}

func TestAMeshThatLeavesItsBoxIsNotBelieved(t *testing.T) {
	for _, result := range readGOP(t, (&fakeMesh{logit: 10, astray: 90}).reader(), facedetect.Settings{}, facesOf(60)) {
		require.Empty(t, tracksRead(result))
	}
}

func TestAnUnclearFaceNeitherSmilesNorShutsItsEyes(t *testing.T) {
	face := readGOP(t, (&fakeMesh{logit: -20}).reader(), facedetect.Settings{}, facesOf(60))[0].Faces[0]
	require.False(t, face.Clear())
	require.InDelta(t, 0.4, face.Smile, 0.05)
	require.InDelta(t, 0.6, face.EyesOpen, 0.05)
	require.Nil(t, face.Gaze)
}

func TestMeshesAgeWhenTimestampsStandStill(t *testing.T) {
	mesh := &fakeMesh{}
	sequence := mesh.reader().Begin(facedetect.Settings{}, facesOf(60))
	defer sequence.Close()
	_, err := (&camera{}).play(sequence, 100)
	require.NoError(t, err)
	require.Equal(t, 3, mesh.runs)
}

func TestFramesAreReleasedWhateverGoesWrong(t *testing.T) {
	fault := errors.New("out of memory")
	failing := facesOf(60)
	failing.err = fault
	for want, c := range map[string]struct {
		reader *Reader
		search *fakeSearch
	}{
		"":                                  {(&fakeMesh{}).reader(), facesOf(60)},
		"out of memory":                     {(&fakeMesh{}).reader(), failing},
		"load the face mesh: out of memory": {(&fakeMesh{loadErr: fault}).reader(), facesOf(60)},
		"run the face mesh: out of memory":  {(&fakeMesh{runErr: fault}).reader(), facesOf(60)},
		"not numbers":                       {(&fakeMesh{astray: float32(math.NaN())}).reader(), facesOf(60)},
		"no face mesh":                      {NewReader(nil, nil), facesOf(60)},
	} {
		camera := camera{interval: interval}
		sequence := c.reader.Begin(facedetect.Settings{}, c.search)
		_, err := camera.play(sequence, 6)
		if want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
		require.NotZero(t, camera.open, want)
		sequence.Close()
		require.Zero(t, camera.open, want)
		require.True(t, c.search.closed, want)
	}
}

// BenchmarkASecondOfOneFace is all the work but the mesh's own.
func BenchmarkASecondOfOneFace(b *testing.B) {
	reader := (&fakeMesh{logit: 10}).reader()
	for b.Loop() {
		readGOP(b, reader, facedetect.Settings{}, facesOf(96))
	}
}
