package facedetect

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func faceAt(track int, x float32) Face {
	return Face{Track: track, Box: Box{x, 50, 40, 40}, Score: 0.9}
}

func numbers(faces []Face) (tracks []int) {
	for _, face := range faces {
		tracks = append(tracks, face.Track)
	}
	return tracks
}

func TestFacesKeepTheirNumbersInTheNextGOP(t *testing.T) {
	var linker Linker
	linker.Link([]Face{faceAt(1, 100), faceAt(2, 300)}, true)
	next := []Face{faceAt(1, 500), faceAt(2, 304), faceAt(3, 96)}
	require.Equal(t, []int{3, 2, 1}, numbers(linker.Link(next, true)))
	require.Equal(t, []int{1, 2, 3}, numbers(next), "the caller's faces were changed")
	require.Equal(t, []int{1}, numbers(linker.Link([]Face{faceAt(3, 500)}, false)), "within a GOP its own numbers hold")
}

func TestFacesThatCrossAtABoundaryAreToldApartByTheirSpeed(t *testing.T) {
	var linker Linker
	linker.Link([]Face{faceAt(1, 70), faceAt(2, 160)}, true)
	linker.Link([]Face{faceAt(1, 100), faceAt(2, 130)}, false)
	require.Equal(t, []int{2, 1}, numbers(linker.Link([]Face{faceAt(1, 100), faceAt(2, 130)}, true)))
}

func TestANumberOutlastsAShortAbsenceOnly(t *testing.T) {
	for absence, want := range map[int]int{linkMemory - 1: 1, linkMemory: 2} {
		var linker Linker
		linker.Link([]Face{faceAt(1, 100)}, true)
		for frame := range absence {
			linker.Link(nil, frame == 0)
		}
		require.Equal(t, []int{want}, numbers(linker.Link([]Face{faceAt(1, 100)}, false)))
	}
}

func TestLinkingChangesOnlyTheNumber(t *testing.T) {
	var linker Linker
	face := faceAt(7, 100)
	face.Attributes = &Attributes{}
	linked := linker.Link([]Face{face}, true)
	face.Track = 1
	require.Equal(t, []Face{face}, linked)
}

func TestAFaceKeepsItsNumberThroughSeparateSearches(t *testing.T) {
	var linker Linker
	for gop := range 3 {
		results, _ := newFake().search(t, DefaultSettings(), newFilm(15, func(frame int) shot { return walking(15*gop + frame) }))
		for i, result := range results {
			require.Equal(t, []int{1}, numbers(linker.Link(result.Faces, i == 0)))
		}
	}
}
