package e2e

import (
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is what all of a process's threads have used.
func cpuTime(pid int32) time.Duration {
	const wholeProcess = 2 // See MAKE_PROCESS_CPUCLOCK in the kernel's posix-timers.h.
	var used unix.Timespec
	_ = unix.ClockGettime(^pid<<3|wholeProcess, &used)
	return time.Duration(used.Nano())
}

// capCPU holds a node's worker to a share of one core, by stopping it whenever it is ahead of that.
func capCPU(tb testing.TB, node *process, share float64) {
	const step, mostSaved = time.Millisecond, 2 * time.Millisecond
	pid := node.worker().Pid
	var capping sync.WaitGroup
	tb.Cleanup(capping.Wait)
	capping.Go(func() {
		allowed, at, stopped := cpuTime(pid), time.Now(), false
		for ; tb.Context().Err() == nil && node.running(); time.Sleep(step) {
			used, now := cpuTime(pid), time.Now()
			allowed, at = min(allowed+time.Duration(share*float64(now.Sub(at))), used+mostSaved), now
			if ahead := used > allowed; ahead && !stopped {
				_ = syscall.Kill(int(pid), syscall.SIGSTOP)
			} else if !ahead && stopped {
				_ = syscall.Kill(int(pid), syscall.SIGCONT)
			}
			stopped = used > allowed
		}
		_ = syscall.Kill(int(pid), syscall.SIGCONT)
	})
}
