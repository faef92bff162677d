package ffmpeg

/*
#include <malloc.h>

#ifdef __GLIBC__
// See mallopt(3). This must run before Go starts its first threads, which would each take an arena.
__attribute__((constructor)) static void tune_heap(void) {
	// Goroutines move from thread to thread, and each thread's arena would keep its own leavings.
	mallopt(M_ARENA_MAX, 1);
	// A decoder's tables, a few megabytes at 1080p, come and go with each GOP. They must not be faulted in anew each time.
	mallopt(M_MMAP_THRESHOLD, 12 << 20);
	mallopt(M_TRIM_THRESHOLD, 24 << 20);
}
#endif
*/
import "C"
