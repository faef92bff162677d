package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestShippedCodeOnAPhoneIsShutInAndCostsOnlyItsTask(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "mishaps.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildmode=c-shared", "-o", file, "./testdata/mishaps")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	printed, err := build.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	module, err := os.ReadFile(file)
	require.NoError(t, err)

	a := startAppliance(t, "--executors", "0")
	a.addPhone("phone", 2)
	_, err = a.SubmitTopology(t.Context(), api.DefaultCluster, api.NewTopology{Module: module})
	require.NoError(t, err)
	lines, err := a.TailTopology(t.Context(), "mishaps", 100)
	require.NoError(t, err)
	defer lines.Close()
	var outputs output
	go func() { _, _ = io.Copy(&outputs, lines) }()

	const looked = "files false, variables 0, year 2022, random true"
	for _, want := range []string{"its time limit", "ran out of its 128 MB", "exited with status 3"} {
		waitFor(t, want+", and then an answer", func() bool {
			_, after, _ := strings.Cut(outputs.String(), want)
			return strings.Contains(after, looked)
		})
	}
	require.False(t, a.logged(api.EventFailure, "worker of phone"))
}
