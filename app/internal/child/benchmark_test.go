package child

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// BenchmarkRender times a child from its start to its end, on a 720p clip with five masks in each frame.
func BenchmarkRender(b *testing.B) {
	data := os.Getenv("MOBILESTORM_TESTDATA")
	if data == "" {
		b.Skip("set MOBILESTORM_TESTDATA to a folder with data/clips/event_720p_15.mp4")
	}
	clip := inputsOf(b, filepath.Join(data, "data", "clips", "event_720p_15.mp4"))
	marks := render.Marks{Width: 1280, Height: 720}
	for i := range 5 {
		marks.Masks = append(marks.Masks, facedetect.Box{float32(100 + 230*i), 300, 80, 100})
	}
	for name, encoding := range map[string]codec.Encoding{
		"H.264": {}, "VP8": {Codec: codec.VP8}, "H.264 at 360p": {MaxSide: 360, BitRate: 400_000},
	} {
		b.Run(name, func(b *testing.B) {
			bytes := 0
			for b.Loop() {
				inputs := make(chan render.Input)
				go func() {
					defer close(inputs)
					for _, input := range clip {
						inputs <- render.Input{Unit: input.Unit, Marks: marks}
					}
				}()
				require.NoError(b, Render(b.Context(), render.Options{Encoding: encoding}, inputs, func(unit codec.AccessUnit) { bytes += len(unit.Data) }))
			}
			b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(b.N*len(clip)), "ms/frame")
			b.ReportMetric(float64(8*bytes/b.N)/1e6/clip[len(clip)-1].Unit.PTS.Seconds(), "Mbit/s")
		})
	}
	b.Run("snapshot", func(b *testing.B) {
		for b.Loop() {
			_, err := Snapshot(b.Context(), render.Options{}, clip[:15])
			require.NoError(b, err)
		}
	})
}
