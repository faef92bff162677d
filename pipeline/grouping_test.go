package pipeline_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

var everySlot = slices.Concat(on("home", 0, 1), on("a", 0, 1), on("b", 0, 1))

// routing is where tuples went while a bolt had some tasks.
type routing struct {
	tasks []pipeline.Slot
	// to holds, for each key, the task of each copy of its two tuples.
	to map[string][]pipeline.Slot
}

func (r routing) counts() map[pipeline.Slot]int {
	counts := map[pipeline.Slot]int{}
	for _, slots := range r.to {
		for _, slot := range slots {
			counts[slot]++
		}
	}
	return counts
}

// forAnyResize sends each of some keys twice, from senders on different workers, before and after a random resize.
func forAnyResize(t *testing.T, grouping pipeline.Grouping, senders []pipeline.Slot, holds func(t *rapid.T, before, after routing)) {
	rapid.Check(t, func(rt *rapid.T) {
		someSlots := rapid.SliceOfNDistinct(rapid.SampledFrom(everySlot), 1, len(everySlot), rapid.ID)
		rounds := []routing{{tasks: someSlots.Draw(rt, "before")}, {tasks: someSlots.Draw(rt, "after")}}
		keys := rapid.SliceOfNDistinct(rapid.String(), 1, 12, rapid.ID).Draw(rt, "keys")
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(b *pipeline.Builder) {
				oneBolt(b)
				b.Bolt("second").Input(pipeline.Input{From: "first", Grouping: grouping})
			}, nil)
			for i := range rounds {
				r.job.Reassign(pipeline.Assignment{Slots: slots{"first": senders, "second": rounds[i].tasks}})
				earlier := len(r.at("second"))
				r.do(func() {
					for _, key := range keys {
						r.out.Send(key, pipeline.Message{Key: key})
						r.out.Send(key, pipeline.Message{Key: key})
					}
				})
				rounds[i].to = map[string][]pipeline.Slot{}
				for _, seen := range r.at("second")[earlier:] {
					rounds[i].to[seen.Key] = append(rounds[i].to[seen.Key], seen.Slot)
				}
			}
		})
		for _, round := range rounds {
			require.Len(rt, round.to, len(keys))
			for slot := range round.counts() {
				require.Contains(rt, round.tasks, slot)
			}
		}
		holds(rt, rounds[0], rounds[1])
	})
}

func TestFieldsKeepsAKeyOnOneTaskAndMovesOnlyThoseThatItMust(t *testing.T) {
	forAnyResize(t, pipeline.Fields, onBoth, func(t *rapid.T, before, after routing) {
		for key, was := range before.to {
			now := after.to[key]
			require.Equal(t, []pipeline.Slot{was[0], was[0], now[0], now[0]}, slices.Concat(was, now))
			if was[0] != now[0] {
				require.True(t, !slices.Contains(after.tasks, was[0]) || !slices.Contains(before.tasks, now[0]), "%q moved between tasks that stayed", key)
			}
		}
	})
}

func TestFieldsSpreadsKeysEvenly(t *testing.T) {
	test(t, func(b *pipeline.Builder) { b.MaxPending(1e4).Bolt("first").Fields("spout") }, slots{"first": everySlot}, func(t *testing.T, r *rig) {
		r.do(func() {
			for n := range 6000 {
				r.out.Send(n, pipeline.Message{Key: fmt.Sprint("seat ", n)})
			}
		})
		counts := map[pipeline.Slot]int{}
		for _, seen := range r.at("first") {
			counts[seen.Slot]++
		}
		for _, slot := range everySlot {
			require.InDelta(t, 1000, counts[slot], 120)
		}
	})
}

func TestAllGivesEachTaskEveryTuple(t *testing.T) {
	forAnyResize(t, pipeline.All, onBoth, func(t *rapid.T, before, after routing) {
		for _, round := range []routing{before, after} {
			for _, got := range round.to {
				require.ElementsMatch(t, slices.Repeat(round.tasks, 2), got)
			}
		}
	})
}

func TestGlobalGivesOneTaskEveryTuple(t *testing.T) {
	forAnyResize(t, pipeline.Global, onBoth, func(t *rapid.T, before, after routing) {
		for _, round := range []routing{before, after} {
			require.Len(t, round.counts(), 1)
		}
	})
}

func TestShuffleSharesDifferByAtMostOne(t *testing.T) {
	forAnyResize(t, pipeline.Shuffle, on("a", 0), func(t *rapid.T, before, after routing) {
		for _, round := range []routing{before, after} {
			for _, task := range round.tasks {
				require.InDelta(t, float64(2*len(round.to))/float64(len(round.tasks)), round.counts()[task], 0.99)
			}
		}
	})
}

func TestLocalOrShuffleAndNoneCrossALinkOnlyWhenTheyMust(t *testing.T) {
	isLocal := func(slot pipeline.Slot) bool { return slot.Worker == "a" }
	for _, grouping := range []pipeline.Grouping{pipeline.LocalOrShuffle, pipeline.None} {
		forAnyResize(t, grouping, on("a", 0), func(t *rapid.T, before, after routing) {
			for _, round := range []routing{before, after} {
				total := 0
				for slot, count := range round.counts() {
					require.Equal(t, slices.ContainsFunc(round.tasks, isLocal), isLocal(slot))
					total += count
				}
				require.Equal(t, 2*len(round.to), total)
			}
		})
	}
}

func TestDirectGoesWhereTheSenderSays(t *testing.T) {
	forAnyResize(t, pipeline.Direct, onBoth, func(t *rapid.T, before, after routing) {
		for _, round := range []routing{before, after} {
			for key, got := range round.to {
				want := round.tasks[len(key)%len(round.tasks)]
				require.Equal(t, []pipeline.Slot{want, want}, got)
			}
		}
	})
}

func TestABoltGetsOnlyTheStreamsThatItTakes(t *testing.T) {
	declare := func(b *pipeline.Builder) {
		b.Bolt("first").Shuffle("spout").Stream("odd")
		b.Bolt("second").Shuffle("spout").Stream("odd").Shuffle("spout").Stream("even")
	}
	test(t, declare, slots{"first": on("a", 0), "second": on("b", 0)}, func(t *testing.T, r *rig) {
		for _, stream := range []string{"odd", "even", "unheard"} {
			r.do(func() { r.out.Send(stream, pipeline.Message{Stream: stream}) })
		}
		require.Equal(t, map[any]error{"odd": nil, "even": nil, "unheard": nil}, r.settled())
		require.Len(t, r.at("first"), 1)
		require.Equal(t, []string{"odd", "even"}, []string{r.at("second")[0].Stream, r.lastAt("second").Stream})
	})
}
