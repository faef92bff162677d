package e2e

import (
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"github.com/mobilestorm/mobilestorm/app/internal/cpucap"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// settling is how long after its trial a node is still watched closely.
const settling = pipeline.LostAfter + 2*time.Second

// coresUsed is how many cores' worth of time some processes use while a function runs.
func coresUsed(during func(), pids ...int32) float64 {
	total := func() (sum time.Duration) {
		for _, pid := range pids {
			used, _ := cpucap.Used(int(pid)) // It is zero for a process that has gone.
			sum += used
		}
		return sum
	}
	before, began := total(), time.Now()
	during()
	return (total() - before).Seconds() / time.Since(began).Seconds()
}

func percentOfACore(while time.Duration, pids ...int32) float64 {
	return 100 * coresUsed(func() { time.Sleep(while) }, pids...)
}

func (p *process) pid() int32 { return int32(p.command.Process.Pid) }

// withDescendants adds the children that some processes now have, and theirs.
func withDescendants(pids ...int32) []int32 {
	for i := 0; i < len(pids); i++ {
		children, _ := (&gopsutil.Process{Pid: pids[i]}).Children()
		for _, child := range children {
			pids = append(pids, child.Pid)
		}
	}
	return pids
}
