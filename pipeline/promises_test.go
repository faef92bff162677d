package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
)

// fleet is a home that ships a builder's code to workers that come and go, in virtual time.
type fleet struct {
	t       *testing.T
	home    *pipeline.Worker
	builder *pipeline.Builder
	workers map[string]*pipeline.Worker
	wires   map[string]*pipelinetest.Wire
	// loaded counts the copies of the code that workers hold.
	loaded atomic.Int32

	mu       sync.Mutex
	outputs  []pipeline.Tuple
	failures []*pipeline.TaskError
}

var shippedBytes = bytes.Repeat([]byte("several chunks of code "), 10_000)

func newFleet(t *testing.T, builder *pipeline.Builder, names ...string) *fleet {
	f := &fleet{
		t: t, home: pipeline.NewWorker("home", 0, nil), builder: builder,
		workers: map[string]*pipeline.Worker{}, wires: map[string]*pipelinetest.Wire{},
	}
	for _, name := range names {
		f.add(name, time.Second)
	}
	t.Cleanup(func() {
		f.home.Close()
		for name := range f.workers {
			f.kill(name)
		}
	})
	return f
}

func (f *fleet) Bolt(task pipeline.Task) (pipeline.Bolt, error) { return f.builder.OpenBolt(task) }
func (f *fleet) Close()                                         { f.loaded.Add(-1) }

func (f *fleet) add(name string, compiling time.Duration) {
	worker := pipeline.NewWorker(name, 1, nil)
	worker.LoadCode = func(ctx context.Context, code []byte) (pipeline.Code, error) {
		select {
		case <-time.After(compiling):
		case <-ctx.Done():
		}
		if !bytes.Equal(code, shippedBytes) || name == "unable" {
			return nil, errors.New("no room")
		}
		f.loaded.Add(1)
		return f, nil
	}
	f.workers[name], f.wires[name] = worker, pipelinetest.Connect(f.home, worker, name)
}

func (f *fleet) kill(name string) {
	f.wires[name].Break(pipeline.ErrWorkerLost)
	f.workers[name].Close()
	delete(f.workers, name)
}

func (f *fleet) start(names ...string) *pipeline.Job {
	topology, err := f.builder.Build()
	require.NoError(f.t, err)
	topology.Code = "hash"
	placed := slots{}
	for _, component := range topology.Components {
		for _, name := range names {
			placed[component.Name] = append(placed[component.Name], on(name, 0)...)
		}
	}
	registry := pipeline.UsersRegistry(topology, f.builder.OpenSpout, f.builder.OpenBolt)
	registry.Code = shippedBytes
	registry.Bolts[pipeline.OutputKind] = pipeline.BoltFunc(func(tuple pipeline.Tuple, _ *pipeline.Output) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.outputs = append(f.outputs, tuple)
		return nil
	}).Factory
	job, err := f.home.Start(topology, pipeline.Assignment{Slots: placed}, registry, func(failure *pipeline.TaskError) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.failures = append(f.failures, failure)
	})
	require.NoError(f.t, err)
	return job
}

func numberedLines(b *pipeline.Builder, count int) {
	b.SetSpout("lines", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		spout := &lines{out: out}
		for n := range count {
			spout.unsent = append(spout.unsent, fmt.Sprintf("%d again", n))
		}
		return spout, nil
	})
	b.SetBoltFunc("split", func(tuple pipeline.Tuple, out *pipeline.Output) error {
		time.Sleep(50 * time.Millisecond)
		return split(tuple, out)
	}).Shuffle("lines")
}

// batcher holds its tuples until the next tick, as a bolt that must lose nothing does.
type batcher struct {
	held []pipeline.Anchor
	keys []string
}

func (b *batcher) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	b.held, b.keys = append(b.held, out.Hold()), append(b.keys, tuple.Key)
	return nil
}

func (b *batcher) Tick(_ time.Time, out *pipeline.Output) error {
	out.Resume(b.held...)
	out.Emit(strings.Join(b.keys, " "))
	*b = batcher{}
	return nil
}

func TestEveryTupleIsProcessedAtLeastOnceWhileNodesAreKilled(t *testing.T) {
	const count = 1000
	for seed := range uint64(3) {
		synctest.Test(t, func(t *testing.T) {
			b := pipeline.NewBuilder("batches").MaxPending(50)
			numberedLines(b, count)
			b.SetBolt("batch", func(pipeline.Task) (pipeline.Bolt, error) { return &batcher{}, nil }).Fields("split").TickEvery(300 * time.Millisecond)
			b.SetBoltFunc("slow", func(tuple pipeline.Tuple, out *pipeline.Output) error {
				time.Sleep(50 * time.Millisecond)
				out.Emit(tuple.Payload)
				return nil
			}).Shuffle("batch")
			b.Output("out").Shuffle("slow")
			names, random, kills := []string{"a", "b", "c"}, rand.New(rand.NewPCG(seed, 0)), 0
			f := newFleet(t, b, names...)
			job := f.start(names...)
			for running := true; running; kills++ {
				select {
				case <-job.Done():
					running = false
				case <-time.After(time.Duration(random.IntN(3000)) * time.Millisecond):
					victim := names[random.IntN(len(names))]
					f.kill(victim)
					f.add(victim, 200*time.Millisecond)
				}
			}
			job.Stop()

			seen := map[string]int{}
			for _, tuple := range f.outputs {
				for key := range strings.FieldsSeq(tuple.Text()) {
					seen[key]++
				}
			}
			for n := range count {
				require.Positive(t, seen[strconv.Itoa(n)], "line %d", n)
			}
			require.Greater(t, kills, 10)
			require.Greater(t, seen["again"], count, "some must have been replayed")
		})
	}
}

func wordCount(lines int) *pipeline.Builder {
	b := pipeline.NewBuilder("count").Finite()
	numberedLines(b, lines)
	b.SetBolt("count", func(pipeline.Task) (pipeline.Bolt, error) { return counter{}, nil }).Fields("split")
	b.Output("out").Shuffle("count")
	return b
}

func TestAFiniteRunIsExactOrSaysThatItWasNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(t, wordCount(200), "a", "b")
		disturbed := f.start("a", "b")
		time.Sleep(3 * time.Second)
		f.kill("b")
		<-disturbed.Done()
		disturbed.Stop()
		require.ErrorIs(t, disturbed.Err(), pipeline.ErrWorkerLost)
		require.Empty(t, f.outputs)

		job := f.start("a", "late")
		time.Sleep(3 * time.Second)
		f.add("late", 0)
		<-job.Done()
		job.Stop()
		require.NoError(t, job.Err())
		require.Len(t, f.outputs, 201, "a worker that comes in mid-run takes over no keys")
		for _, tuple := range f.outputs {
			require.Equal(t, map[bool]string{true: "200", false: "1"}[tuple.Key == "again"], tuple.Text())
		}
	})
}

func TestOnlyWorkersThatHaveLoadedTheCodeGetTuplesAndAllLetGoOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(t, wordCount(20), "a", "unable")
		f.add("slow", time.Hour)
		job := f.start("a", "unable", "slow")
		<-job.Done()
		require.NoError(t, job.Err())
		require.Equal(t, on("a", 0), job.Assignment().Slots["count"])
		require.EqualValues(t, 1, f.loaded.Load())

		job.Stop()
		synctest.Wait()
		require.Len(t, f.outputs, 21)
		require.Equal(t, []*pipeline.TaskError{{Component: "count", Worker: "unable", Message: "no room"}}, f.failures)
		require.Zero(t, f.loaded.Load())
	})
}

func TestCodeThatKeepsFailingSlowlyLeavesItsExecutorToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		b := pipeline.NewBuilder("stuck")
		numberedLines(b, 3)
		b.SetBoltFunc("loop", func(pipeline.Tuple, *pipeline.Output) error {
			calls.Add(1)
			time.Sleep(500 * time.Millisecond)
			return errors.New("stopped")
		}).Shuffle("split")
		newFleet(t, b, "a").start("a")
		time.Sleep(time.Minute)
		require.InDelta(t, 12, calls.Load(), 1)
	})
}
