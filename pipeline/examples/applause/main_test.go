package main

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// oneFrame stands in for the camera. It emits one result, and then stays open as a camera does.
type oneFrame struct {
	out  pipeline.Emitter
	line string
}

func (f *oneFrame) Next() error {
	if f.line != "" {
		f.out.Emit(0, []byte(f.line))
	}
	f.line = ""
	return nil
}

func (*oneFrame) Ack(any)         {}
func (*oneFrame) Fail(any, error) {}

func TestTheMeter(t *testing.T) {
	for want, line := range map[string]string{
		"█████░░░░░░░░░░░░░░░ 25% smiling": `{"faces": [
			{"smile": 0.9, "clarity": 1}, {"smile": 0.1, "clarity": 1}, {"smile": 0.2, "clarity": 1}, {"smile": 0.4, "clarity": 1},
			{"smile": 0.9, "clarity": 0.1}, {"track": 6}]}`,
		"no face can be read": `{"faces": []}`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			b := applause("stage")
			b.SetSpout("faces", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) { return &oneFrame{out, line}, nil })
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var level string
			err := b.Run(ctx, func(_ string, tuple pipeline.Tuple) {
				level = tuple.Text()
				stop()
			})
			require.ErrorIs(t, err, context.Canceled)
			require.Equal(t, want, level)
		})
	}
}
