package scaffold

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewTopologyPassesItsTestWithNoNetwork(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `my "first" 拓扑`)
	name, err := New(dir)
	require.NoError(t, err)
	require.Equal(t, `my "first" 拓扑`, name)

	const other = "github.com/mobilestorm/mobilestorm/pipeline/camera"
	command := exec.CommandContext(t.Context(), "go", "test", "-vet=off", ".", other)
	command.Dir = dir
	command.Env = append(command.Environ(), "GOPROXY=off")
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("mine"), 0o600))
	_, err = New(dir)
	require.ErrorContains(t, err, "give a new or empty folder")

	var messages strings.Builder
	_, err = Module(t.Context(), dir, &messages)
	require.ErrorContains(t, err, "does not build")
	require.Contains(t, messages.String(), "main.go:1")
}

func TestWhatCannotBeBuilt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("MOBILESTORM_CACHE", t.TempDir())
	for path, message := range map[string]string{".": "needs Go", "build.go": "give the package's folder", "missing": "or a .wasm file"} {
		_, err := Module(t.Context(), path, io.Discard)
		require.ErrorContains(t, err, message)
	}
}
