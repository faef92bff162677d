package facedetect

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestStripDifferenceMatchesThePlainSum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strip := rapid.SliceOfN(rapid.Uint8Max(127), 8*patchSide, 8*patchSide)
		a, b := strip.Draw(t, "a"), strip.Draw(t, "b")
		want := 0
		for i := range a {
			want += int(max(a[i], b[i]) - min(a[i], b[i]))
		}
		require.Equal(t, want, stripDifference(a, 8, b, 8, patchSide))
	})
}

func TestAFollowerFindsAFaceThatMovedAndDoubtsOneThatWent(t *testing.T) {
	start := Box{100, 70, 40, 40}
	first := upright(shot{faces: []Box{start}}.draw())
	var placed follower
	placed.place(&first, start)
	for _, move := range [][2]float32{{0, 0}, {1, -2}, {-13, 7}, {26, 26}} {
		f, want := placed, start.moved(move[0], move[1])
		next := upright(shot{faces: []Box{want}}.draw())
		require.True(t, f.step(&next))
		require.False(t, f.shaky)
		require.InDeltaSlice(t, want[:], f.box[:], 1.5)
	}
	empty := upright(shot{}.draw())
	require.True(t, !placed.step(&empty) || placed.shaky)
}
