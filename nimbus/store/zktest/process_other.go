//go:build !linux

package zktest

import "syscall"

// endWithParent can ask for nothing here: only Linux ties a process's life to its parent's.
func endWithParent() *syscall.SysProcAttr {
	return nil
}
