package pipeline_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// test runs in virtual time, and fails if a goroutine is left at the end.
func test(t *testing.T, declare func(*pipeline.Builder), placed slots, body func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { body(t, newRig(t, declare, placed)) })
}

func oneBolt(b *pipeline.Builder) { b.Bolt("first").Shuffle("spout") }

func twoBolts(subscribe func(pipeline.Declarer, string) pipeline.Declarer) func(*pipeline.Builder) {
	return func(b *pipeline.Builder) {
		oneBolt(b)
		subscribe(b.Bolt("second"), "first")
	}
}

var onBoth = slices.Concat(on("a", 0), on("b", 0))

func TestShuffleGivesEachTaskAnEqualShareAndCountsIt(t *testing.T) {
	test(t, oneBolt, slots{"first": slices.Concat(on("home", 0), on("a", 0, 1), on("b", 1))}, func(t *testing.T, r *rig) {
		for id := range 40 {
			r.emit(id, []byte{byte(id)})
		}
		require.Len(t, r.settled(), 40)
		time.Sleep(time.Second)
		stats := r.job.Stats()
		require.Len(t, stats, 5)
		for _, task := range stats {
			if task.Component == "first" {
				require.Equal(t, map[string]uint64{"spout": 10}, task.Received, task.Slot)
				require.EqualValues(t, 10, task.Emitted)
			}
		}
	})
}

func TestLocalOrShufflePrefersTheExecutorThenTheWorkerThenAnyone(t *testing.T) {
	test(t, twoBolts(pipeline.Declarer.LocalOrShuffle), nil, func(t *testing.T, r *rig) {
		for _, step := range []struct{ tasks, want []pipeline.Slot }{
			{slices.Concat(on("b", 0), on("a", 1, 0)), on("a", 0)},
			{slices.Concat(on("b", 0), on("a", 1)), on("a", 1)},
			{on("b", 0), on("b", 0)},
		} {
			r.job.Reassign(pipeline.Assignment{Slots: slots{"first": on("a", 0), "second": step.tasks}})
			for range 3 {
				r.emit("id", []byte("payload"))
				require.Equal(t, step.want[0], r.lastAt("second").Slot)
				require.Equal(t, []byte("payload"), r.lastAt("second").Payload)
				require.NoError(t, r.settled()["id"])
			}
		}
	})
}

func TestAGroupStaysOnOneTaskInOrderAndIsAcknowledgedAtItsEnd(t *testing.T) {
	test(t, twoBolts(pipeline.Declarer.Shuffle), slots{"first": onBoth, "second": onBoth}, func(t *testing.T, r *rig) {
		group := r.mustOpen("id")
		r.do(func() { group.Emit([]byte("second")); group.Emit([]byte("third")) })
		require.Empty(t, r.settled())
		r.do(group.End)
		require.Equal(t, map[any]error{"id": nil}, r.settled())

		for _, component := range []string{"first", "second"} {
			seen := r.at(component)
			require.Len(t, seen, 4)
			for i, want := range []any{[]byte("first"), []byte("second"), []byte("third"), nil} {
				require.Equal(t, want, seen[i].Payload)
				require.Equal(t, seen[0].Slot, seen[i].Slot)
			}
			require.Equal(t, pipeline.End, seen[3].Mark)
		}
	})
}

func TestATaskThatLosesItsSlotFinishesItsGroupBesideItsPartner(t *testing.T) {
	test(t, twoBolts(pipeline.Declarer.Together), slots{"first": on("a", 0), "second": on("a", 0)}, func(t *testing.T, r *rig) {
		var group *pipeline.Group
		r.do(func() { group, _ = r.out.Open("old", pipeline.GroupOptions{}) })
		r.job.Reassign(pipeline.Assignment{Slots: slots{"first": on("b", 0), "second": on("b", 0)}})
		r.do(func() { group.Emit([]byte("late")); group.End() })
		require.Equal(t, map[any]error{"old": nil}, r.settled())
		require.Equal(t, "a", r.lastAt("second").Slot.Worker)

		r.mustOpen("new")
		require.Equal(t, "b", r.lastAt("second").Slot.Worker)
		time.Sleep(10 * time.Second)
		synctest.Wait()
		require.Equal(t, map[string]int{"first": 1, "second": 1}, r.closed)
	})
}

// counted is a payload that cannot cross a link.
type counted struct{ owners atomic.Int32 }

func (c *counted) Retain()  { c.owners.Add(1) }
func (c *counted) Release() { c.owners.Add(-1) }

func newCounted() *counted {
	c := &counted{}
	c.Retain()
	return c
}

func TestABoltThatFailsIsRestartedAndReported(t *testing.T) {
	for want, fail := range map[string]func() error{
		"broken":        func() error { return errors.New("broken") },
		"panic: broken": func() error { panic("broken") },
	} {
		test(t, twoBolts(pipeline.Declarer.Together), slots{"first": on("home", 0), "second": on("home", 0)}, func(t *testing.T, r *rig) {
			bystander := r.mustOpen("bystander")
			poison := newCounted()
			r.behave = func(task pipeline.Task, tuple pipeline.Tuple) error {
				if task.Component == "second" && tuple.Payload == any(poison) {
					return fail()
				}
				return nil
			}
			r.emit("poison", poison)
			r.do(bystander.End)
			r.emit("later", []byte("fine"))

			failure := &pipeline.TaskError{Component: "second", Worker: "home", Message: want}
			require.Equal(t, map[any]error{"poison": failure, "bystander": pipeline.ErrDropped, "later": nil}, r.settled())
			require.Equal(t, []*pipeline.TaskError{failure}, r.reports)
			require.Equal(t, map[string]int{"first": 1, "second": 2}, r.made)
			require.Equal(t, map[string]int{"second": 1}, r.closed)
			require.Zero(t, poison.owners.Load())
		})
	}
}

func TestASpoutThatPanicsIsRestarted(t *testing.T) {
	test(t, oneBolt, slots{"first": on("a", 0)}, func(t *testing.T, r *rig) {
		r.mustOpen("orphan")
		r.do(func() { panic("broken") })
		require.Equal(t, pipeline.Abort, r.lastAt("first").Mark)
		time.Sleep(time.Second)
		r.emit("later", nil)
		require.Equal(t, map[any]error{"later": nil}, r.settled())
		require.Equal(t, "spout failed: panic: broken", r.reports[0].Error())
	})
}

func TestPayloadsAreReleasedOnEveryPath(t *testing.T) {
	fork := func(b *pipeline.Builder) {
		oneBolt(b)
		b.Bolt("near").Shuffle("first")
		b.Bolt("far").Shuffle("first")
	}
	test(t, fork, slots{"first": on("home", 0), "near": on("home", 1), "far": on("a", 0)}, func(t *testing.T, r *rig) {
		unsendable := newCounted()
		r.emit("unsendable", unsendable)
		require.ErrorContains(t, r.settled()["unsendable"], "cannot be sent to another worker")

		gate := make(chan struct{})
		r.behave = func(pipeline.Task, pipeline.Tuple) error { <-gate; return nil }
		aborted, afterwards, queued, unplaced := newCounted(), newCounted(), newCounted(), newCounted()
		group := r.mustOpen("aborted")
		r.do(func() { group.Emit(aborted); group.Abort(); group.Emit(afterwards) })
		r.emit("queued", queued)
		r.job.Reassign(pipeline.Assignment{})
		r.emit("unplaced", unplaced)
		require.ErrorIs(t, r.settled()["unplaced"], pipeline.ErrNoTask)
		r.job.Stop()
		close(gate)
		synctest.Wait()
		for i, payload := range []*counted{unsendable, aborted, afterwards, queued, unplaced} {
			require.Zero(t, payload.owners.Load(), i)
		}
	})
}

func TestASlowBoltHoldsItsSpoutBack(t *testing.T) {
	for _, limit := range []struct{ size, want int }{{1, 100}, {16 << 20, 4}} {
		test(t, func(b *pipeline.Builder) { oneBolt(b.MaxPending(100)) }, slots{"first": on("a", 0)}, func(t *testing.T, r *rig) {
			r.wires["a"].Hold(true)
			emitted, payload := 0, make([]byte, limit.size)
			for id := range limit.want + 2 {
				r.do(func() { emitted++; r.out.Emit(id, payload) })
			}
			require.Equal(t, limit.want, emitted)
			r.wires["a"].Hold(false)
			require.Len(t, r.settled(), limit.want+2)
		})
	}
}

func TestAPausedSpoutIsNotAsked(t *testing.T) {
	placed := slots{"first": on("a", 0)}
	test(t, oneBolt, placed, func(t *testing.T, r *rig) {
		r.job.Reassign(pipeline.Assignment{Slots: placed, Paused: true})
		r.emit("id", nil)
		time.Sleep(time.Minute)
		require.Empty(t, r.settled())
		r.job.Reassign(pipeline.Assignment{Slots: placed})
		require.Len(t, r.settled(), 1)
	})
}

func TestALostWorkerFailsTheTreesThatWereRelayedToIt(t *testing.T) {
	test(t, twoBolts(pipeline.Declarer.Shuffle), slots{"first": on("a", 0), "second": on("b", 0)}, func(t *testing.T, r *rig) {
		r.mustOpen("id")
		r.wires["b"].Break(pipeline.ErrWorkerCrashed)
		require.Equal(t, map[any]error{"id": pipeline.ErrWorkerCrashed}, r.settled())
		require.Equal(t, pipeline.Abort, r.lastAt("first").Mark)
		require.Equal(t, 1, r.closed["second"], "a worker stops the jobs of a home that has gone")
	})
}

func TestASilentWorkerIsSuspectAfterASecondAndLostAfterTen(t *testing.T) {
	test(t, oneBolt, slots{"first": onBoth}, func(t *testing.T, r *rig) {
		r.mustOpen("id")
		silent := r.lastAt("first").Slot.Worker
		wire := r.wires[silent]
		wire.Hold(true)
		time.Sleep(950 * time.Millisecond)
		require.Empty(t, r.settled())
		time.Sleep(300 * time.Millisecond)
		require.Equal(t, map[any]error{"id": pipeline.ErrWorkerSuspect}, r.settled())
		for id := range 4 {
			r.emit(id, nil)
			require.NotEqual(t, silent, r.lastAt("first").Slot.Worker)
		}
		time.Sleep(8 * time.Second)
		require.False(t, wire.Peer.Health().Lost)
		time.Sleep(time.Second)
		require.True(t, wire.Peer.Health().Lost)

		wire.Hold(false)
		time.Sleep(time.Second)
		require.False(t, wire.Peer.Health().Suspect)
	})
}

func TestWorkStaysOnAStuckWorkerUntilItTimesOutIfThereIsNoOther(t *testing.T) {
	test(t, oneBolt, slots{"first": on("a", 0)}, func(t *testing.T, r *rig) {
		gate := make(chan struct{})
		defer close(gate)
		r.behave = func(pipeline.Task, pipeline.Tuple) error { <-gate; return nil }
		r.emit("id", nil)
		time.Sleep(29 * time.Second)
		require.True(t, r.wires["a"].Peer.Health().Suspect, "it answers probes, but makes no progress")
		require.Empty(t, r.settled())
		time.Sleep(2 * time.Second)
		require.Equal(t, map[any]error{"id": pipeline.ErrTimeout}, r.settled())
	})
}

func TestAGroupThatMustBeAloneWaitsForAWorkerAndKeepsIt(t *testing.T) {
	test(t, oneBolt, slots{"first": on("a", 0, 1)}, func(t *testing.T, r *rig) {
		earlier := r.mustOpen("earlier")
		_, err := r.open("alone", pipeline.GroupOptions{Alone: true})
		require.ErrorIs(t, err, pipeline.ErrNoTask)
		_, err = r.open("later", pipeline.GroupOptions{})
		require.ErrorIs(t, err, pipeline.ErrNoTask, "the worker is being drained")

		r.do(earlier.End)
		alone, err := r.open("alone", pipeline.GroupOptions{Alone: true})
		require.NoError(t, err)
		time.Sleep(5 * time.Second)
		_, err = r.open("later", pipeline.GroupOptions{})
		require.ErrorIs(t, err, pipeline.ErrNoTask)
		r.do(alone.End)
		r.mustOpen("later")
	})
}

type silentLink struct{}

func (silentLink) Send(_, _ []byte) error { return nil }

// recorder is a link that keeps what it is sent.
type recorder struct{ messages [][]byte }

func (r *recorder) Send(head, body []byte) error {
	r.messages = append(r.messages, slices.Concat(head, body))
	return nil
}

func TestAWorkerWithNoPartInATopologyCannotFeedIt(t *testing.T) {
	toHome := func(b *pipeline.Builder) {
		oneBolt(b)
		b.Bolt("sink").AtHome().Shuffle("first")
	}
	test(t, toHome, slots{"first": on("insider", 0)}, func(t *testing.T, r *rig) {
		var down, up recorder
		insider := r.home.Attach("insider", &down, func() {})
		r.emit("id", []byte("payload"))
		worker := pipeline.NewWorker("insider", 1, map[string]pipeline.BoltFactory{"first": func(task pipeline.Task) (pipeline.Bolt, error) {
			return relayBolt{r, task}, nil
		}})
		defer worker.Close()
		home := worker.Serve(&up)
		for _, message := range down.messages {
			require.NoError(t, home.Receive(message))
		}
		synctest.Wait()

		outsider := r.home.Attach("outsider", silentLink{}, func() {})
		for _, message := range up.messages {
			require.NoError(t, outsider.Receive(message))
		}
		require.Empty(t, r.at("sink"))
		for _, message := range up.messages {
			require.NoError(t, insider.Receive(message))
		}
		require.Len(t, r.at("sink"), 1)
	})
}
