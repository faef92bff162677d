package e2e

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
)

// patience is how long anything may take on a busy machine.
var patience = 90 * time.Second

func binary(tb testing.TB) string {
	path, err := filepath.Abs(cmp.Or(os.Getenv("MOBILESTORM_BINARY"), "../../bin/mobilestorm"))
	require.NoError(tb, err)
	require.FileExists(tb, path, "run make build first")
	return path
}

// waitFor polls until the condition holds.
func waitFor(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// process is a program that runs until the test ends, at the latest.
type process struct {
	tb             testing.TB
	command        *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// start runs a program with none of the developer's own settings, and with the given variables.
func start(tb testing.TB, env []string, program string, args ...string) *process {
	tb.Helper()
	p := &process{tb: tb, command: exec.Command(program, args...), exited: make(chan struct{})}
	home := tb.TempDir()
	p.command.Env = append(os.Environ(), "MOBILESTORM_TOKEN=", "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home, "XDG_STATE_HOME="+home)
	p.command.Env = append(p.command.Env, env...)
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(tb, p.command.Start())
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	tb.Cleanup(func() {
		if p.running() {
			p.signalGroup(syscall.SIGKILL)
		}
		<-p.exited
		if tb.Failed() {
			tb.Logf("%s %s:\n%s", filepath.Base(program), strings.Join(args, " "), p.stderr.String())
		}
	})
	return p
}

// run runs the command to its end.
func run(tb testing.TB, args ...string) (stdout, stderr string, status int) {
	tb.Helper()
	p := start(tb, nil, binary(tb), args...)
	status = p.wait()
	return p.stdout.String(), p.stderr.String(), status
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// wait returns the exit status, once the process and any children that share its output have gone.
func (p *process) wait() int {
	p.tb.Helper()
	waitFor(p.tb, "the process to exit", func() bool { return !p.running() })
	return p.command.ProcessState.ExitCode()
}

// kill is kill -9 of the process alone. Its children must notice and go.
func (p *process) kill() {
	p.tb.Helper()
	require.NoError(p.tb, p.command.Process.Kill())
	p.wait()
}

// terminate asks the process to stop, and requires that it does so cleanly.
func (p *process) terminate() {
	p.tb.Helper()
	require.NoError(p.tb, p.command.Process.Signal(syscall.SIGTERM))
	require.Zero(p.tb, p.wait())
}

func (p *process) signalGroup(signal syscall.Signal) {
	_ = syscall.Kill(-p.command.Process.Pid, signal)
}

// worker returns the child that runs the process's executors.
func (p *process) worker() (worker *gopsutil.Process) {
	p.tb.Helper()
	waitFor(p.tb, "a worker", func() bool {
		children, _ := (&gopsutil.Process{Pid: int32(p.command.Process.Pid)}).Children()
		for _, child := range children {
			if line, _ := child.Cmdline(); strings.Contains(line, "worker execute") {
				worker = child
			}
		}
		return worker != nil
	})
	return worker
}

// await returns the groups of the first match in the process's standard output.
func (p *process) await(pattern string) (groups []string) {
	p.tb.Helper()
	expression := regexp.MustCompile(pattern)
	waitFor(p.tb, pattern, func() bool {
		running := p.running()
		groups = expression.FindStringSubmatch(p.stdout.String())
		require.True(p.tb, groups != nil || running, "it exited: %s", p.stderr.String())
		return groups != nil
	})
	return groups[1:]
}
