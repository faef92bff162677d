package e2e

import (
	"sync"
	"testing"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/cpucap"
)

// cpuTime is zero for a process that has gone.
func cpuTime(pid int32) time.Duration {
	used, _ := cpucap.Used(int(pid))
	return used
}

// capCPU holds a node's worker to a share of one core until the test ends.
func capCPU(tb testing.TB, node *process, share float64) {
	pid := int(node.worker().Pid)
	var capping sync.WaitGroup
	tb.Cleanup(capping.Wait)
	capping.Go(func() { cpucap.Hold(tb.Context(), pid, share) })
}
