package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

func TestAnExecutorTakesWhatIsDueFirstAndTheBackgroundLast(t *testing.T) {
	test(t, oneBolt, slots{"first": on("a", 0)}, func(t *testing.T, r *rig) {
		gate := make(chan struct{})
		r.behave = func(pipeline.Task, pipeline.Tuple) error { <-gate; return nil }
		r.emit("in hand", []byte("in hand"))
		r.do(func() {
			emit := func(class pipeline.Class, payloads map[int]string, dueIn ...time.Duration) {
				group, err := r.out.Open(payloads[0], pipeline.GroupOptions{Class: class, Work: schedule.Work{Tuples: 1}})
				if err != nil {
					panic(err)
				}
				for i := range len(payloads) {
					if i < len(dueIn) {
						group.Due(time.Now().Add(dueIn[i]))
					}
					group.Emit([]byte(payloads[i]))
				}
			}
			emit(pipeline.Background, map[int]string{0: "background"})
			emit(pipeline.Replay, map[int]string{0: "loose"}, 5*time.Second)
			emit(pipeline.Replay, map[int]string{0: "tight", 1: "behind its group"}, 2*time.Second, time.Second)
		})
		close(gate)
		var order []string
		for _, seen := range r.at("first") {
			order = append(order, string(seen.Payload.([]byte)))
		}
		require.Equal(t, []string{"in hand", "tight", "behind its group", "loose", "background"}, order)
	})
}

func TestAnUntriedWorkerGetsNothingButItsTrial(t *testing.T) {
	placed := slots{"first": on("new", 0)}
	test(t, oneBolt, placed, func(t *testing.T, r *rig) {
		peer := r.home.AttachUntried("new", silentLink{}, func() {})
		_, err := r.open("early", pipeline.GroupOptions{})
		require.ErrorIs(t, err, pipeline.ErrNoTask)

		r.job.Reassign(pipeline.Assignment{Slots: placed, Trial: true})
		r.mustOpen("trial")
		r.job.Reassign(pipeline.Assignment{Slots: placed})
		peer.Pass(42)
		r.mustOpen("work")
		require.Equal(t, 42.0, r.home.Speed("new"))
	})
}
