package cli

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// runAsBatch tells the kernel that no thread of ours needs to interrupt another. Go's monitor thread otherwise
// interrupts the executors a dozen times a frame, to see whether they are still in FFmpeg. New threads inherit this.
func runAsBatch() {
	threads, _ := os.ReadDir("/proc/self/task") // It is only a hint, so no failure matters.
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
			attributes.Policy = unix.SCHED_BATCH
			_ = unix.SchedSetAttr(id, attributes, 0)
		}
	}
}
