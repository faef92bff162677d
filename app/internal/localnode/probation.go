package localnode

import (
	"errors"
	"log/slog"
	"os/exec"
	"syscall"
	"time"

	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

// sameCause is how close two failures must be to count as one fault. It outlasts the replays of a GOP that hangs a worker.
const sameCause = 30 * time.Second

// probation decides which decoder each worker gets. Nothing says which library took a worker down, so
// the hardware is blamed until a worker fails without it too.
type probation struct {
	backend string
	blamed  bool
	// decided is when it was last blamed or cleared.
	decided time.Time
}

func (p *probation) next() string {
	if p.blamed {
		return hardware.NoHardware
	}
	return p.backend
}

func (p *probation) workerFailed(cause error) {
	if p.backend == hardware.NoHardware || wasKilled(cause) {
		return
	}
	switch recent := time.Since(p.decided) < sameCause; {
	case !p.blamed && !recent:
		p.blamed, p.decided = true, time.Now()
		slog.Warn("a worker failed while it had the hardware decoder, so software decodes from now on", "decoder", p.backend)
	case p.blamed && recent:
		p.blamed, p.decided = false, time.Now()
		slog.Info("a worker failed without the hardware decoder too, so that is used again", "decoder", p.backend)
	}
}

// wasKilled is true after kill -9, and when the system ran out of memory.
func wasKilled(cause error) bool {
	exit, ok := errors.AsType[*exec.ExitError](cause)
	return ok && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}
