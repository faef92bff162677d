package guest

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
)

var (
	guest   *sandbox.Guest
	request []byte
)

// Main runs the topology. It must be the last thing that main does.
func Main(topology *pipeline.Builder) {
	debug.SetMemoryLimit(sandbox.MaxMemory * 3 / 4)
	guest = sandbox.NewGuest(topology)
}

// A module that exports functions is started without its main.
//
//go:linkname usersMain main.main
func usersMain()

// reserve returns where the host should write a request. Each has new memory, which a bolt may keep.
//
//go:wasmexport reserve
func reserve(size uint32) unsafe.Pointer {
	request = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(request))
}

// handle returns the reply's address in its upper half, and its size in the lower.
//
//go:wasmexport handle
func handle() uint64 {
	if guest == nil {
		if usersMain(); guest == nil {
			panic("main returned without calling guest.Main")
		}
	}
	// Nothing preempts a goroutine here, so the garbage collector's own would otherwise never run.
	runtime.Gosched()
	reply := guest.Handle(request)
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reply))))<<32 | uint64(len(reply))
}
