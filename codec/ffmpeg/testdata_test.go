package ffmpeg

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// outsideFiles lists the files in one folder of $MOBILESTORM_TESTDATA.
func outsideFiles(t testing.TB, pattern string) []string {
	t.Helper()
	root := os.Getenv("MOBILESTORM_TESTDATA")
	if root == "" {
		t.Skip("set MOBILESTORM_TESTDATA to run on outside footage too")
	}
	paths, err := filepath.Glob(filepath.Join(root, "data", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestOutsideFootage(t *testing.T) {
	for _, path := range append(outsideFiles(t, "streams/*"), outsideFiles(t, "footage/*")...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := Open(path)
			if err != nil {
				require.ErrorIs(t, err, errNoVideo)
				require.Empty(t, probeSizes(t, path))
				return
			}
			defer file.Close()
			units := requireFaithful(t, path)
			t.Logf("%d units in %d GOPs, decoded from %v to %v; stated length %v",
				len(units), len(splitGOPs(units)), units[0].DTS, units[len(units)-1].DTS, file.Duration())
		})
	}
}
