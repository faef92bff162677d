package zktest

import "syscall"

// endWithParent leaves no server behind a test binary that panics or times out.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
