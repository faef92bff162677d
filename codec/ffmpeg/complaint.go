package ffmpeg

import (
	"strings"
	"sync/atomic"

	"github.com/asticode/go-astiav"
)

// ListenForComplaints returns a function that gives the first error that FFmpeg has logged since, in the
// whole process. A driver's error code says little, where the log names the library or permission that is missing.
func ListenForComplaints() (first func() string) {
	var complaint atomic.Value
	astiav.SetLogLevel(astiav.LogLevelError)
	astiav.SetLogCallback(func(_ astiav.Classer, _ astiav.LogLevel, _, message string) {
		complaint.CompareAndSwap(nil, strings.TrimSpace(message))
	})
	return func() string {
		text, _ := complaint.Load().(string)
		return text
	}
}
