// Package cameratest gives tests real encoded video, and the means to check what became of it.
package cameratest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// The shape of every clip from Encode.
const (
	Width    = 320
	Height   = 180
	Frames   = 30
	GOP      = 10
	Interval = time.Second / 25
)

// Deadline is how long a test waits for what should happen at once.
const Deadline = 30 * time.Second

var encoders = map[string]string{
	codec.H264: "-c:v libx264 -preset veryfast -sc_threshold 0",
	codec.H265: "-c:v libx265 -preset ultrafast -x265-params log-level=none:open-gop=0:info=0",
	codec.VP8:  "-c:v libvpx -deadline realtime",
}

// FFmpeg runs that program and returns its output.
func FFmpeg(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-v", "error", "-y"}, args...)...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	require.NoError(t, err, "ffmpeg %v: %s", args, &complaints)
	return output
}

// Encode makes a clip without B-frames, unless options for FFmpeg say otherwise. Most pictures need several packets.
func Encode(t testing.TB, codecName string, options ...string) []codec.AccessUnit {
	t.Helper()
	dataPath := filepath.Join(t.TempDir(), "data")
	args := strings.Fields(fmt.Sprintf("-f lavfi -i testsrc2=size=%dx%d:rate=25 -map 0 -frames:v %d -g %d -bf 0 -b:v 800k -threads 1 %s",
		Width, Height, Frames, GOP, encoders[codecName]))
	index := FFmpeg(t, nil, slices.Concat(args, options, []string{"-f", "tee", "[f=data]" + dataPath + "|[f=framecrc]pipe:"})...)
	data, err := os.ReadFile(dataPath)
	require.NoError(t, err)

	var units []codec.AccessUnit
	for _, line := range rows(index) {
		var dts, pts, duration, size int
		_, err := fmt.Sscanf(line, "0, %d, %d, %d, %d,", &dts, &pts, &duration, &size)
		require.NoError(t, err, line)
		unit := codec.AccessUnit{Data: data[:size:size], PTS: time.Duration(pts) * Interval, DTS: time.Duration(dts) * Interval}
		if unit.Key = !strings.Contains(line, "F=0x"); unit.Key {
			unit.Format = &codec.Format{Codec: codecName, Width: Width, Height: Height}
		}
		units, data = append(units, unit), data[size:]
	}
	require.Len(t, units, Frames)
	return units
}

func rows(table []byte) []string {
	lines := strings.FieldsFunc(string(table), func(r rune) bool { return r == '\n' })
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") })
}

// Hashes returns a checksum of each picture that FFmpeg decodes from H.264 or H.265 units.
func Hashes(t testing.TB, units []codec.AccessUnit) []string {
	t.Helper()
	var stream []byte
	for _, unit := range units {
		stream = append(stream, unit.Data...)
	}
	return hashes(t, stream, "-f", units[0].Format.Codec, "-i", "pipe:")
}

// FileHashes is Hashes for a file.
func FileHashes(t testing.TB, path string) []string { return hashes(t, nil, "-i", path) }

// SourceHashes is Hashes for whatever FFmpeg reads with these arguments.
func SourceHashes(t testing.TB, source ...string) []string { return hashes(t, nil, source...) }

func hashes(t testing.TB, input []byte, source ...string) (sums []string) {
	for _, line := range rows(FFmpeg(t, input, append(source, "-an", "-fps_mode", "passthrough", "-f", "framecrc", "pipe:")...)) {
		sums = append(sums, strings.Fields(line)[5])
	}
	return sums
}

// Recording is a stream that is being run.
type Recording struct {
	// Stop cancels the stream's context.
	Stop context.CancelFunc

	t     testing.TB
	done  chan struct{}
	err   error
	mutex sync.Mutex
	units []codec.AccessUnit
}

// Record runs a stream until it ends or the test does.
func Record(t testing.TB, stream codec.Stream) *Recording {
	ctx, stop := context.WithCancel(t.Context())
	r := &Recording{Stop: stop, t: t, done: make(chan struct{})}
	t.Cleanup(func() { <-r.done })
	go func() {
		defer close(r.done)
		r.err = stream(ctx, func(unit codec.AccessUnit) {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.units = append(r.units, unit)
		})
	}()
	return r
}

// Units returns what has been delivered so far.
func (r *Recording) Units() []codec.AccessUnit {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.units)
}

// Await returns what has been delivered once that is at least count units.
func (r *Recording) Await(count int) []codec.AccessUnit {
	r.t.Helper()
	for deadline := time.After(Deadline); len(r.Units()) < count; {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-r.done:
			require.GreaterOrEqual(r.t, len(r.Units()), count, "the stream ended early: %v", r.err)
		case <-deadline:
			r.t.Fatalf("got %d of %d units", len(r.Units()), count)
		}
	}
	return r.Units()
}

// Wait returns the reason why the stream ended.
func (r *Recording) Wait() error {
	r.t.Helper()
	select {
	case <-r.done:
	case <-time.After(Deadline):
		r.t.Fatal("the stream did not end")
	}
	return r.err
}
