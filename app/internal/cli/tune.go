package cli

import "runtime"

// ballast is never touched, so it takes no memory itself. Frames are not on Go's heap, which is therefore so
// small that it would be collected twenty times a second, and each collection holds the executors up.
var ballast []byte //nolint:unused // It only has to stay alive.

// tuneForExecutors suits the process to spending nearly all its time in FFmpeg and the networks.
func tuneForExecutors(executors int) {
	ballast = make([]byte, 8<<20)
	// An executor keeps its processor through a native call, so what feeds the executors needs one more.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), executors+1))
	runAsBatch()
}
