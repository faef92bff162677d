package e2e

import (
	"sync"
	"testing"

	"github.com/mobilestorm/mobilestorm/app/internal/cpucap"
)

// capCPU holds a node's worker to a share of one core until the test ends.
func capCPU(tb testing.TB, node *process, share float64) {
	pid := int(node.worker().Pid)
	var capping sync.WaitGroup
	tb.Cleanup(capping.Wait)
	capping.Go(func() { cpucap.Hold(tb.Context(), pid, share) })
}
