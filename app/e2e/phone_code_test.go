package e2e

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestShippedCodeOnAPhoneIsShutInAndCostsOnlyItsTask(t *testing.T) {
	t.Parallel()
	module := buildModule(t, "testdata/mishaps")
	a := startAppliance(t, "--executors", "0")
	a.addPhone("phone", 2)
	a.submitTopology(api.NewTopology{Module: module})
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
