package schedule

import (
	"math"
	"time"
)

// leastSpare keeps the arithmetic finite for an executor that live work fills.
const leastSpare = 0.02

// spareSpeed is what live work leaves of the executor.
func (e Executor) spareSpeed() float64 { return max(e.Speed-e.inflow, leastSpare*e.Speed) }

// Background picks an executor for a group that may wait, or [None]. It takes one that is about to run out of
// such work, so that each draws groups at its own pace, and the link's delay is hidden.
func (s *Source) Background(tuples int, executors []Executor) int {
	const nearlyDone = 2
	return best(executors, func(e Executor) (time.Duration, bool) {
		hungry := e.takes(e.background) <= e.Link+e.takes(nearlyDone*s.Cost())
		return -s.backgroundTime(tuples, e), hungry
	})
}

func (s *Source) backgroundTime(tuples int, e Executor) time.Duration {
	task := seconds((e.queued + e.background + s.Cost()*float64(tuples)) / e.spareSpeed())
	return e.Link + task + e.Risk.Penalty(task)
}

// Overtake picks an executor that would finish one of the last background groups well before its attempt does, or [None].
func (s *Source) Overtake(tuples int, attempt Attempt, others []Executor) int {
	const wellBefore = 1.5
	executor, rest := attempt.remaining(Work{Tuples: tuples}, s.Cost())
	chosen := s.Background(tuples, others)
	if chosen == None || wellBefore*s.backgroundTime(tuples, others[chosen]).Seconds() > s.backgroundTime(rest.Tuples, executor).Seconds() {
		return None
	}
	return chosen
}

// Forecast is how long the executors will take over background tuples, in groups of a size.
// As in MiscoRT, each does a share in inverse proportion to its expected time for one group.
func (s *Source) Forecast(tuples, groupSize int, executors []Executor) time.Duration {
	var groupsPerSecond float64
	quickest := time.Duration(math.MaxInt64)
	for _, e := range executors {
		task := seconds(s.Cost() * float64(groupSize) / e.spareSpeed())
		expected := task + e.Risk.Penalty(task)
		groupsPerSecond, quickest = groupsPerSecond+1/expected.Seconds(), min(quickest, expected)
	}
	groups := float64(tuples) / float64(groupSize)
	return max(seconds(groups/groupsPerSecond), seconds(min(groups, 1)*quickest.Seconds()))
}
