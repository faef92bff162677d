package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// gop is a second of a camera whose frames may each wait four seconds.
var gop = Work{Tuples: 15, Span: time.Second, Arriving: time.Second, Deadline: 5 * time.Second, Next: 4 * time.Second}

func loaded(speed float64, queued int) Executor {
	executor := Executor{Speed: speed}
	executor.Add(Claim{Cost: 1, Queued: queued})
	return executor
}

func TestIdleExecutorsTakeTurnsUnlessTheyWouldLeaveNoTimeForAnotherTry(t *testing.T) {
	fast := Executor{Speed: 500, LastUsed: time.Hour}
	for name, c := range map[string]struct {
		other Executor
		want  int
	}{
		"slow":       {Executor{Speed: 6}, 1},
		"too slow":   {Executor{Speed: 4}, 0},
		"far":        {Executor{Speed: 500, Link: 2500 * time.Millisecond}, 0},
		"unreliable": {Executor{Speed: 500, Risk: Risk{Rate: 0.5, Recovery: 3 * time.Second}}, 0},
		"busy":       {loaded(500, 1), 0},
	} {
		require.Equal(t, c.want, ByDeadline(&Source{}, gop, []Executor{fast, c.other}), name)
	}
}

func TestAmongBusyExecutorsTheOneThatFinishesFirstIsChosen(t *testing.T) {
	executors := []Executor{loaded(10, 5), loaded(60, 40), loaded(30, 40)}
	require.Equal(t, 1, ByDeadline(&Source{}, gop, executors))
	require.Equal(t, 0, InTurn(&Source{}, gop, executors))
}

func TestServiceIsMadeLeanBeforeItIsShed(t *testing.T) {
	for queued, want := range map[int]Verdict{0: Full, 4: Full, 30: Lean, 70: Shed} {
		source := &Source{}
		source.Offer(gop, 1, time.Second)
		_, verdict := source.Admit([]Executor{loaded(16, queued)}, nil, ByDeadline, time.Second)
		require.Equal(t, want, verdict, "with %d frames queued", queued)
	}
}

func TestLateWorkIsCopiedOnlyWhereThatClearlyHelpsAndHarmsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		first float64
		other Executor
		want  int
	}{
		"much sooner":     {2.9, Executor{Speed: 6}, 0},
		"hardly sooner":   {2.9, Executor{Speed: 3.2}, None},
		"just in time":    {1, Executor{Speed: 3.2}, 0},
		"late as well":    {1, Executor{Speed: 2.9}, None},
		"busy with other": {1, Executor{Speed: 6, queued: 6}, None},
		"about to be":     {1, Executor{Speed: 12, queued: 1, promised: 14, inflow: 15}, None},
	} {
		source, first := &Source{}, Attempt{Executor: Executor{Speed: c.first}}
		require.True(t, source.Late(gop, first), name)
		require.Equal(t, c.want, source.Hedge(gop, first, []Executor{c.other}), name)
	}
}

func TestThePenaltyIsMiscoRTsWhileFailuresAreRare(t *testing.T) {
	const task, rate, recovery = 2.0, 0.005, 3.0
	published := (task/2 + recovery) * task * rate / (1 - task*rate)
	require.InEpsilon(t, published, Risk{rate, seconds(recovery)}.Penalty(seconds(task)).Seconds(), 0.01)
}

func TestANodesRatesOfFailureAndRecoveryAreMeasured(t *testing.T) {
	var node Node
	now := time.Second
	node.SetDown(false, now)
	require.Zero(t, node.Risk(now))
	for range 50 {
		node.SetDown(true, now+10*time.Second)
		now += 12 * time.Second
		node.SetDown(false, now)
	}
	require.InEpsilon(t, 0.1, node.Risk(now).Rate, 0.01)
	require.InEpsilon(t, 2, node.Risk(now).Recovery.Seconds(), 0.01)
}

func TestPacesAreLearnedWhateverTheTrialsSaid(t *testing.T) {
	var cheap, dear Source
	var honest, throttled Node
	honest.Calibrate(100)
	throttled.Calibrate(100)
	now := time.Second
	for range 100 {
		cheap.Learn(&honest, 10*time.Millisecond, now)
		dear.Learn(&throttled, 120*time.Millisecond, now)
		dear.Learn(&honest, 30*time.Millisecond, now)
		cheap.Learn(&throttled, 40*time.Millisecond, now)
	}
	require.InEpsilon(t, 0.010, cheap.Cost()/honest.Speed(now), 0.05)
	require.InEpsilon(t, 0.120, dear.Cost()/throttled.Speed(now), 0.05)
	require.Equal(t, 100.0, throttled.Speed(now+time.Minute), "a node that has had no work gets another chance")
}

func TestANodeIsNotTakenForSlowerBecauseOthersHaveSlowedToo(t *testing.T) {
	var source Source
	var resting, working Node
	now := time.Second
	source.Learn(&working, 10*time.Millisecond, now)
	for range 10 {
		source.Learn(&resting, 200*time.Millisecond, now)
	}
	for range 50 {
		source.Learn(&working, 200*time.Millisecond, now)
		require.InEpsilon(t, 0.2, source.Cost()/resting.Speed(now), 0.02)
	}
}

func pack(candidates []Candidate, load float64) []bool {
	return Pack(candidates, []Need{{load, func(int) bool { return true }}})
}

func TestPackingPrefersMainsThenFullBatteriesAndKeepsOneInReserve(t *testing.T) {
	candidates := []Candidate{
		{Capacity: 10, Charge: 30}, {Capacity: 10, Charge: 80}, {Capacity: 10, Mains: true}, {Capacity: 10, Charge: 60},
	}
	require.Equal(t, []bool{false, false, false, false}, pack(candidates, 0))
	require.Equal(t, []bool{false, true, true, false}, pack(candidates, 7))
	require.Equal(t, []bool{false, true, true, true}, pack(candidates, 9))
	require.Equal(t, []bool{true, true, true, true}, pack(candidates, 100))
}

func TestPackingDoesNotFlapAroundAThreshold(t *testing.T) {
	candidates := []Candidate{{Capacity: 10, Charge: 50}, {Capacity: 10, Charge: 50}, {Capacity: 10, Charge: 50}, {Capacity: 10, Charge: 50}}
	changes := 0
	for round := range 100 {
		candidates[3].Charge = 50 + float64(round%5)
		for i, chosen := range pack(candidates, 7.5+float64(round%2)) {
			if chosen != candidates[i].Busy && round > 1 {
				changes++
			}
			candidates[i].Busy = chosen
		}
	}
	require.Zero(t, changes)
}

func TestShortfallCountsTheNodesThatWouldCureAnOverload(t *testing.T) {
	require.Zero(t, Shortfall(70, 100, 25))
	require.Equal(t, 11, Shortfall(300, 100, 25))
}
