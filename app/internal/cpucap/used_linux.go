package cpucap

import (
	"time"

	"golang.org/x/sys/unix"
)

// Used is the CPU time of all a process's threads. It reads the process's clock, since /proc counts in 10 ms.
func Used(pid int) (time.Duration, error) {
	const wholeProcess = 2 // See MAKE_PROCESS_CPUCLOCK in the kernel's posix-timers.h.
	var used unix.Timespec
	err := unix.ClockGettime(^int32(pid)<<3|wholeProcess, &used)
	return time.Duration(used.Nano()), err
}
