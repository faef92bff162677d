package ffmpeg

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>

static void start_binder_threads(void) {
	void *library = dlopen("libbinder_ndk.so", RTLD_NOW);
	void (*start)(void) = library ? dlsym(library, "ABinderProcess_startThreadPool") : 0;
	if (start) start();
}
*/
import "C"

import "runtime"

// startBinderThreads lets Android call us back. From Android 15, MediaCodec hangs in a process that is
// not an app unless it has such threads. The ffmpeg command starts them, but FFmpeg's libraries do not.
func startBinderThreads() {
	if runtime.GOOS == "android" {
		C.start_binder_threads()
	}
}
