// Package ffmpeg reads video files and decodes video with FFmpeg's libraries.
package ffmpeg

import (
	"time"

	"github.com/asticode/go-astiav"
)

// nanoseconds is the time base of time.Duration.
var nanoseconds = astiav.NewRational(1, int(time.Second))

// FFmpeg's log is process-wide and goes to standard error. What matters in it comes back as errors.
func init() { astiav.SetLogLevel(astiav.LogLevelQuiet) }

// options builds a dictionary, which the caller frees.
func options(values map[string]string) *astiav.Dictionary {
	dictionary := astiav.NewDictionary()
	for key, value := range values {
		must(dictionary.Set(key, value, 0))
	}
	return dictionary
}

// must is for calls that fail only when memory runs out, which Go treats as fatal too.
func must(err error) {
	if err != nil {
		panic("ffmpeg: " + err.Error())
	}
}
