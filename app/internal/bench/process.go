package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/cpucap"
	"github.com/mobilestorm/mobilestorm/internal/wait"
)

// processes are copies of this program that end together.
type processes struct {
	// ctx ends, with the cause, if any of them fails.
	ctx     context.Context
	fail    context.CancelCauseFunc
	running sync.WaitGroup
}

func newProcesses(ctx context.Context) *processes {
	p := &processes{}
	p.ctx, p.fail = context.WithCancelCause(ctx)
	return p
}

func (p *processes) start(stdout io.Writer, env []string, args ...string) (pid int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(p.ctx, self, args...)
	command.Env = append(append(os.Environ(), "MOBILESTORM_TOKEN="), env...)
	command.Stdout, command.Stderr, command.SysProcAttr = stdout, &complaints, ownGroup()
	// Its workers go with it, also those that are stopped.
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return 0, err
	}
	p.running.Go(func() {
		if err := command.Wait(); err != nil {
			p.fail(fmt.Errorf("mobilestorm %s failed: %w\n%s", args[0], err, bytes.TrimSpace(complaints.Bytes())))
		}
	})
	return command.Process.Pid, nil
}

func (p *processes) hold(pid int, share float64) {
	p.running.Go(func() { cpucap.Hold(p.ctx, pid, share) })
}

func (p *processes) close() {
	p.fail(nil)
	p.running.Wait()
}

func (p *processes) sleep(d time.Duration) error {
	wait.For(p.ctx, d)
	return context.Cause(p.ctx)
}

// await polls until something is ready.
func (p *processes) await(what string, ready func() (bool, error)) error {
	const patience, interval = time.Minute, 20 * time.Millisecond
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if err := p.sleep(interval); err != nil {
			return err
		}
		if done, err := ready(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %v in vain for %s: run this again when the machine is less busy", patience, what)
}

// rate is how fast a count rises over a window. Results come in bursts, so it compares the means of the
// window's two halves and not just its ends. A window that no burst fell into is tried again, twice as long.
func (p *processes) rate(window time.Duration, count func() (float64, error)) (float64, error) {
	const perHalf = 15
	var counts, times [2]float64
	start := time.Now()
	for i := range 2 * perHalf {
		if err := p.sleep(time.Until(start.Add(window * time.Duration(i) / (2 * perHalf)))); err != nil {
			return 0, err
		}
		n, err := count()
		if err != nil {
			return 0, err
		}
		counts[i/perHalf] += n
		times[i/perHalf] += time.Since(start).Seconds()
	}
	if slowest := 16 * time.Second; counts[1] == counts[0] && 2*window <= slowest {
		return p.rate(2*window, count)
	}
	return (counts[1] - counts[0]) / (times[1] - times[0]), nil
}
