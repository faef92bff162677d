//go:build !android

package opencv_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
)

func TestTheCacheOfCompiledNetworksNeverChangesAnAnswer(t *testing.T) {
	cache, graph := t.TempDir(), scanGraph(t)
	t.Setenv("XDG_CACHE_HOME", cache)
	answer := func() [][]float32 { return run(t, opencv.Load, graph, noise(graph.InputLength())) }
	want := answer()
	files, err := filepath.Glob(filepath.Join(cache, "mobilestorm", "networks", "*"))
	require.NoError(t, err)
	require.Len(t, files, 1, "OpenVINO was not found, or did not keep what it compiled")
	sound, err := os.ReadFile(files[0])
	require.NoError(t, err)

	t.Run("warm", func(t *testing.T) {
		t.Setenv("TMPDIR", filepath.Join(cache, "absent")) // Compiling would fail.
		require.Equal(t, want, answer())
	})
	holed := append(append(sound[:len(sound)/4:len(sound)/4], make([]byte, 4096)...), sound[len(sound)/4+4096:]...)
	for name, damaged := range map[string][]byte{"empty": {}, "cut short": sound[:len(sound)/2], "with a hole": holed} {
		require.NoError(t, os.WriteFile(files[0], damaged, 0o600))
		require.Equal(t, want, answer(), name)
	}
	t.Setenv("XDG_CACHE_HOME", files[0])
	require.Equal(t, want, answer(), "a cache that cannot be written")
}
