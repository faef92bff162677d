//go:build !linux

package cpucap

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Used is the CPU time of all a process's threads.
func Used(pid int) (time.Duration, error) {
	times, err := (&process.Process{Pid: int32(pid)}).Times()
	if err != nil {
		return 0, err
	}
	return time.Duration((times.User + times.System) * float64(time.Second)), nil
}
