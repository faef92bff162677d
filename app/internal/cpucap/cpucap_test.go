package cpucap

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestHoldSlowsAProcessAndLetsItGo(t *testing.T) {
	spinner := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
	require.NoError(t, spinner.Start())
	t.Cleanup(func() { _ = spinner.Wait() })
	used := func() time.Duration {
		total, _ := Used(spinner.Process.Pid)
		return total
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Second)
	defer stop()
	before, start := used(), time.Now()
	Hold(ctx, spinner.Process.Pid, 0.05)
	after := used()
	require.Less(t, after-before, time.Since(start)/4)
	require.Eventually(t, func() bool { return used() > after+20*time.Millisecond }, 30*time.Second, 10*time.Millisecond)
}
