package facedetect

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCommonPicturesTakeOneRunAScan(t *testing.T) {
	for _, size := range [][2]float32{{320, 180}, {640, 480}, {1280, 720}, {3840, 2160}, {1080, 1920}, {480, 640}, {1000, 1000}} {
		scale := yuNet.faintFace / (float32(yuNet.minFace) * min(size[0], size[1]))
		require.Len(t, layTiles(yuNet.shapes, Box{0, 0, size[0], size[1]}, scale), 1, "%v", size)
	}
}

func TestSomeTileShowsEveryFaceWholeAndLargeEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		arch := rapid.SampledFrom([]*architecture{&yuNet, &blazeFace}).Draw(t, "architecture")
		short := rapid.Float32Range(100, 2200).Draw(t, "short side")
		bounds := Box{0, 0, short, short}
		bounds[rapid.IntRange(2, 3).Draw(t, "long axis")] *= rapid.Float32Range(1, 2.4).Draw(t, "aspect")
		smallest := short * rapid.Float32Range(0.02, 1).Draw(t, "min face")
		side := smallest + (short-smallest)*rapid.Float32Range(0, 1).Draw(t, "size")
		face := Box{(bounds[2] - side) * rapid.Float32Range(0, 1).Draw(t, "x"), (bounds[3] - side) * rapid.Float32Range(0, 1).Draw(t, "y"), side, side}

		require.True(t, slices.ContainsFunc(layTiles(arch.shapes, bounds, arch.faintFace/smallest), func(tile tile) bool {
			return !tile.cuts(face, bounds) && side*tile.scale >= 0.99*squeeze*arch.faintFace
		}))
	})
}

func TestTilesOfAnyPictureAreFewAndFitTheirNetworks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bounds := Box{0, 0, float32(rapid.IntRange(1, 8192).Draw(t, "width")), float32(rapid.IntRange(1, 8192).Draw(t, "height"))}
		smallest := rapid.Float32Range(smallestMinFace, 1).Draw(t, "min face") * min(bounds[2], bounds[3])
		tiles := layTiles(yuNet.shapes, bounds, yuNet.faintFace/smallest)
		require.Less(t, len(tiles), 250)
		for _, tile := range tiles {
			require.LessOrEqual(t, even(tile.region[2]*tile.scale), tile.shape.Width)
			require.LessOrEqual(t, even(tile.region[3]*tile.scale), tile.shape.Height)
		}
	})
}
