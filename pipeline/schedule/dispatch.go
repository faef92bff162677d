package schedule

import "time"

// Verdict is what becomes of a live group.
type Verdict int

// Service is given up in this order.
const (
	Full Verdict = iota
	// Lean asks the spout for a cheaper way of doing the work.
	Lean
	Shed
)

const (
	// strained is the share of the executors' time beyond which a queue that builds up will not soon go.
	strained = 0.8
	// noticeable is a difference between two shares.
	noticeable = 0.005
)

// Chooser picks one of some executors for work that has a source.
type Chooser func(*Source, Work, []Executor) int

// ByDeadline is the [Chooser] that lets idle executors take turns, if they would leave half of the allowance for
// another try, so that every node that can help does. Otherwise it takes the one with the most laxity.
func ByDeadline(source *Source, work Work, executors []Executor) int {
	cost := source.Cost()
	turn := best(executors, func(e Executor) (time.Duration, bool) {
		return -e.LastUsed, e.idle() && e.expectedLaxity(work, cost) >= work.allowance()/2
	})
	if turn != None {
		return turn
	}
	inTime := best(executors, func(e Executor) (time.Duration, bool) {
		return e.expectedLaxity(work, cost), e.laxity(work, cost) >= 0
	})
	if inTime != None {
		return inTime
	}
	return soonest(source, work, executors)
}

// InTurn is the [Chooser] of the thesis: equal shares, passing over only those that would be late.
func InTurn(source *Source, work Work, executors []Executor) int {
	turn := best(executors, func(e Executor) (time.Duration, bool) { return -e.LastUsed, e.laxity(work, source.Cost()) >= 0 })
	if turn != None {
		return turn
	}
	return soonest(source, work, executors)
}

func soonest(source *Source, work Work, executors []Executor) int {
	return best(executors, func(e Executor) (time.Duration, bool) { return e.laxity(work, source.Cost()), true })
}

// Admit decides on the group that was last offered, for at least one executor. The rivals are the other sources
// that share those executors.
//
// Room is left for one group of each rival that has had less of its share, so that all take turns.
func (s *Source) Admit(executors []Executor, rivals []*Source, choose Chooser, now time.Duration) (int, Verdict) {
	work := s.offered
	var capacity, owed float64
	for _, executor := range executors {
		capacity += executor.Speed
	}
	demand := s.Demand(now).Rate
	for _, rival := range rivals {
		theirs := rival.Demand(now)
		if demand += theirs.Rate; theirs.Rate > 0 && rival.served()+noticeable < s.served() {
			owed += rival.work()
		}
	}

	chosen := choose(s, work, executors)
	executor := executors[chosen]
	laxity := executor.laxity(work, s.Cost())
	// An executor that is idle costs the rivals nothing, and one that has long been idle is worth measuring again.
	welcome := executor.idle() && (laxity >= 0 || now-executor.LastUsed > speedKept)
	switch {
	case !welcome && laxity < seconds(owed/capacity):
		s.record(Shed)
	case laxity < 0 || demand > strained*capacity && executor.burdened(executor.queued, work):
		s.record(Lean)
	default:
		s.record(Full)
	}
	return chosen, s.verdict
}

// Attempt is how far an executor has got with a group.
type Attempt struct {
	// Executor does not count the group itself.
	Executor Executor
	Done     int
	// Busy is the time that those tuples took.
	Busy time.Duration
	// Silence is how long the executor has had tuples to do and finished none.
	Silence time.Duration
}

// Outrun learns from an attempt that was called off, which is all that a very slow node ever has.
func (s *Source) Outrun(node *Node, attempt Attempt, now time.Duration) {
	// A group's first few tuples say little, unless they took very long.
	const enough, veryLong = 4, 500 * time.Millisecond
	if pace := attempt.Busy / time.Duration(max(attempt.Done, 1)); pace > 0 && (attempt.Done >= enough || attempt.Busy > veryLong) {
		s.learnSpeed(node, pace, now)
	}
}

// remaining returns the executor as this attempt has shown it to be, and what it has yet to do.
func (a Attempt) remaining(work Work, cost float64) (Executor, Work) {
	// A node that has been silent for a while is expected to stay so for several times as long.
	const silenceLasts = 4
	// A group's first tuple is its dearest, so what is known of the node counts as this many more.
	const known = 4
	executor := a.Executor
	pace := (a.Busy + executor.takes(known*cost)).Seconds() / float64(a.Done+known)
	executor.Speed = min(executor.Speed, cost/pace)
	executor.Link += silenceLasts * max(a.Silence-executor.Link-executor.takes(cost), 0)
	work.Tuples, work.Repeated = max(work.Tuples-a.Done, 1), max(work.Repeated-a.Done, 0)
	return executor, work
}

func (a Attempt) expectedLaxity(work Work, cost float64) time.Duration {
	executor, rest := a.remaining(work, cost)
	return executor.expectedLaxity(rest, cost)
}

// Late reports whether an attempt is expected to miss a deadline.
func (s *Source) Late(work Work, attempt Attempt) bool {
	return attempt.expectedLaxity(work, s.Cost()) < 0
}

// Hedge picks an executor for a second attempt at late work, or [None]. It takes only one that can finish in time,
// clearly sooner than the first, and has hardly any work. Other copies would make more groups late than they save.
func (s *Source) Hedge(work Work, first Attempt, others []Executor) int {
	worthwhile := first.expectedLaxity(work, s.Cost()) + work.allowance()/4
	return best(others, func(e Executor) (time.Duration, bool) {
		free := !e.burdened(e.queued+e.promised, work)
		return e.expectedLaxity(work, s.Cost()), free && e.laxity(work, s.Cost()) >= max(worthwhile, 0)
	})
}
