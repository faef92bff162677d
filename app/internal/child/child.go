// Package child runs the parts that use native code in processes of their own, so that a crash costs only that part.
package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Command is the hidden command that children run.
const Command = "worker"

// Process is this program, started again, with a pipe each way. Native libraries print as they please,
// so the pipes are not its standard input and output.
type Process struct {
	pipes
	command *exec.Cmd
}

type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return errors.Join(p.ReadCloser.Close(), p.WriteCloser.Close()) }

// Start runs [Command] with these arguments.
func Start(args ...string) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	childReads, parentWrites, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	parentReads, childWrites, err := os.Pipe()
	ours, theirs := pipes{parentReads, parentWrites}, pipes{childReads, childWrites}
	defer theirs.Close() //nolint:errcheck // The child has its own copies.

	command := exec.Command(self, append([]string{Command}, args...)...) //nolint:gosec,noctx // Close ends it.
	command.Stdout, command.Stderr, command.ExtraFiles = os.Stderr, os.Stderr, []*os.File{childReads, childWrites}
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting a worker: %w", err), ours.Close())
	}
	return &Process{ours, command}, nil
}

// Close kills the process.
func (p *Process) Close() error { return errors.Join(p.command.Process.Kill(), p.pipes.Close()) }

// Wait says how the process ended.
func (p *Process) Wait() error { return p.command.Wait() }

// Parent returns a child's end of the pipes. The child lives until they close:
// the signals that a terminal or systemd sends to the whole group are for the parent to act on.
func Parent() io.ReadWriteCloser {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
	// Only a pipe that does not block lets Close interrupt a Read.
	open := func(fd int) *os.File {
		_ = syscall.SetNonblock(fd, true) // If there is no such pipe, the first use says so.
		return os.NewFile(uintptr(fd), "parent")
	}
	return pipes{open(3), open(4)}
}
