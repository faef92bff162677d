package pipeline_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
)

type emptySpout struct{}

func (emptySpout) Next() error     { return io.EOF }
func (emptySpout) Ack(any)         {}
func (emptySpout) Fail(any, error) {}

type unusedCode struct{ pipeline.Code }

func (unusedCode) Close() {}

// startsAfter is how long a shipped topology waits for two workers that take these times to load it.
func startsAfter(t *testing.T, first, second time.Duration) (waited time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		home := pipeline.NewWorker("home", 0, nil)
		defer home.Close()
		for name, takes := range map[string]time.Duration{"a": first, "b": second} {
			worker := pipeline.NewWorker(name, 1, nil)
			defer worker.Close()
			worker.LoadCode = func(context.Context, []byte) (pipeline.Code, error) {
				time.Sleep(takes)
				return unusedCode{}, nil
			}
			defer pipelinetest.Connect(home, worker, name).Break(pipeline.ErrWorkerLost)
		}
		b, submitted, started := pipeline.NewBuilder("test"), time.Now(), make(chan time.Duration, 1)
		b.SetSpout("words", func(pipeline.Task, pipeline.Emitter) (pipeline.Spout, error) {
			started <- time.Since(submitted)
			return emptySpout{}, nil
		})
		b.SetBolt("count", nil).Shuffle("words")
		topology, err := b.Build()
		require.NoError(t, err)
		registry := pipeline.UsersRegistry(topology, b.OpenSpout, b.OpenBolt)
		topology.Code, registry.Code = "hash", []byte("code")
		_, err = home.Start(topology, pipeline.Assignment{Slots: slots{"count": append(on("a", 0), on("b", 0)...)}}, registry, nil)
		require.NoError(t, err)
		time.Sleep(2 * second)
		require.Len(t, started, 1)
		waited = <-started
	})
	return waited.Round(time.Second)
}

func TestAShippedTopologyWaitsAWhileForItsSlowerWorkers(t *testing.T) {
	require.Equal(t, 3*time.Second, startsAfter(t, time.Second, 3*time.Second))
	require.Equal(t, 25*time.Second, startsAfter(t, 20*time.Second, 25*time.Second))
	require.Equal(t, 16*time.Second, startsAfter(t, time.Second, time.Minute))
}
