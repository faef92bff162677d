// Package cpucap makes a process as slow as a weaker machine would, with no need of root or cgroups.
package cpucap

import (
	"context"
	"syscall"
	"time"
)

// Hold keeps a process to a share of one core until ctx ends or the process does, by stopping it whenever
// it is ahead of that. Time that it leaves unused is not saved up. It runs freely again once Hold returns.
func Hold(ctx context.Context, pid int, share float64) {
	const step, mostSaved = time.Millisecond, 2 * time.Millisecond
	allowed, _ := Used(pid) // The loop meets the same error.
	at, stopped := time.Now(), false
	for ; ctx.Err() == nil; time.Sleep(step) {
		used, err := Used(pid)
		if err != nil {
			return
		}
		now := time.Now()
		allowed, at = min(allowed+time.Duration(share*float64(now.Sub(at))), used+mostSaved), now
		if ahead := used > allowed; ahead != stopped {
			stopped = ahead
			setStopped(pid, stopped)
		}
	}
	setStopped(pid, false)
}

func setStopped(pid int, stopped bool) {
	signal := syscall.SIGCONT
	if stopped {
		signal = syscall.SIGSTOP
	}
	_ = syscall.Kill(pid, signal) // It fails only for a process that has gone.
}
