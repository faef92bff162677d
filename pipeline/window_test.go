package pipeline_test

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

func numbers(b *pipeline.Builder, count int) {
	b.SetSpout("numbers", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		spout := &lines{out: out}
		for n := range count {
			spout.unsent = append(spout.unsent, strconv.Itoa(n))
		}
		return spout, nil
	})
}

func TestABoltWithALargeFanOutDoesNotFillItsLink(t *testing.T) {
	for name, c := range map[string]struct{ tuples, size int }{"one large tuple": {1, 256 << 10}, "many empty ones": {2000, 0}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const count = 60
				b := pipeline.NewBuilder("flood").Finite()
				numbers(b, count)
				var calls atomic.Int32
				b.SetBoltFunc("swell", func(_ pipeline.Tuple, out *pipeline.Output) error {
					time.Sleep(10 * time.Millisecond)
					for range c.tuples {
						out.Emit(make([]byte, c.size))
					}
					calls.Add(1)
					return nil
				}).Shuffle("numbers")
				b.Output("out").Shuffle("swell")
				f := newFleet(t, b, "a")
				job, wire := f.start("a"), f.wires["a"]

				// The link stalls, once at the start and once when the window has had time to open.
				for _, after := range []int32{1, count / 3} {
					for calls.Load() < after {
						time.Sleep(time.Millisecond)
					}
					wire.Hold(true)
					before := wire.Bytes.Load()
					time.Sleep(count * 10 * time.Millisecond)
					require.Less(t, wire.Bytes.Load()-before, int64(3<<19))
					wire.Hold(false)
				}
				<-job.Done()
				job.Stop()
				require.NoError(t, job.Err())
				require.Len(t, f.outputs, count*c.tuples)
			})
		})
	}
}

func TestLightAndHeldTuplesAreBoundOnlyByMaxPending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := pipeline.NewBuilder("batches").MaxPending(500)
		numbers(b, 500)
		b.SetBolt("batch", func(pipeline.Task) (pipeline.Bolt, error) { return &batcher{}, nil }).Shuffle("numbers").TickEvery(5 * time.Second)
		b.Output("out").Shuffle("batch")
		f := newFleet(t, b, "a")
		job := f.start("a")
		<-job.Done()
		job.Stop()
		require.Len(t, f.outputs, 1, "one tick finds them all held")
	})
}
