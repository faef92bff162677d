package ffmpeg

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
)

// BenchmarkDecode reads and decodes whole clips, holding frames back as a tracker's look-ahead does.
func BenchmarkDecode(b *testing.B) {
	const lookahead = 8
	for _, path := range outsideFiles(b, "clips/*.mp4") {
		b.Run(filepath.Base(path), func(b *testing.B) {
			var before, after syscall.Rusage
			require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
			frames := 0
			for b.Loop() {
				for _, gop := range splitGOPs(mustReadUnits(b, path)) {
					var held []*codec.Frame
					release := func() {
						for _, frame := range held {
							frame.Release()
						}
						held = nil
					}
					decodeUnits(b, gop, func(frame *codec.Frame) {
						frames++
						if held = append(held, frame); len(held) == lookahead {
							release()
						}
					})
					release()
				}
			}
			require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
			cpu := after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano()
			b.ReportMetric(float64(frames)/float64(cpu)*1e9, "frames/cpu-s")
			b.ReportMetric(float64(after.Minflt-before.Minflt)/float64(frames), "faults/frame")
		})
	}
}
