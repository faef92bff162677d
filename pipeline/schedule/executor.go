package schedule

import "time"

// Work is a group of tuples, as its spout expects it to be. Its times count from now.
type Work struct {
	// Tuples come into being evenly over Span.
	Tuples int
	Span   time.Duration
	// Arriving is how long it is until the last tuple exists, and Deadline until that one's result is due.
	Arriving, Deadline time.Duration
	// Next is the deadline of the first tuple that has no result yet. The Repeated ones before it have theirs
	// from an earlier attempt, and must be processed again all the same.
	Next     time.Duration
	Repeated int
}

// Rate is in tuples a second, and is zero for work that exists whole.
func (w Work) Rate() float64 {
	if w.Span <= 0 {
		return 0
	}
	return float64(w.Tuples) / w.Span.Seconds()
}

// allowance is how long each tuple may wait.
func (w Work) allowance() time.Duration { return w.Deadline - w.Arriving }

// Executor is one core of a node, as the sender sees it at one moment.
type Executor struct {
	Speed float64
	// Link is the round trip, which grows when tuples queue on the way.
	Link time.Duration
	Risk Risk
	// LastUsed is when it was last given a group.
	LastUsed time.Duration

	// queued is work that has been sent and is not done. promised is the rest of the open groups,
	// which comes at the rate of inflow. None of them counts the background, which waits for all else.
	queued, promised, inflow, background float64
}

// Claim is a group that an executor has.
type Claim struct {
	// Cost is the work in one tuple.
	Cost float64
	// Queued tuples have been sent, and Unsent ones will be, Rate of them a second.
	Queued, Unsent int
	Rate           float64
	Background     bool
}

// Add counts a group against the executor.
func (e *Executor) Add(claim Claim) {
	if claim.Background {
		e.background += claim.Cost * float64(claim.Queued+claim.Unsent)
		return
	}
	e.queued += claim.Cost * float64(claim.Queued)
	if claim.Unsent > 0 {
		e.promised += claim.Cost * float64(claim.Unsent)
		e.inflow += claim.Cost * claim.Rate
	}
}

func (e Executor) idle() bool { return e.queued+e.promised == 0 }

// burdened reports whether a load takes a noticeable part of the time that the work may wait.
func (e Executor) burdened(load float64, work Work) bool { return e.takes(load) > work.allowance()/8 }

func (e Executor) takes(work float64) time.Duration { return seconds(work / e.Speed) }

// finish is when the work's last tuple would be done, if nothing failed.
func (e Executor) finish(work Work, cost float64) time.Duration {
	ahead := e.queued + min(e.promised, e.inflow*work.Arriving.Seconds())
	return e.Link + max(work.Arriving+e.takes(cost), e.takes(ahead+cost*float64(work.Tuples)))
}

// laxity is the time that the work would have to spare if nothing failed, at its tightest tuple.
func (e Executor) laxity(work Work, cost float64) time.Duration {
	next := e.Link + e.takes(e.queued+cost*float64(work.Repeated+1))
	return min(work.Next-next, work.Deadline-e.finish(work, cost))
}

// expectedLaxity allows for failures.
func (e Executor) expectedLaxity(work Work, cost float64) time.Duration {
	return e.laxity(work, cost) - e.Risk.Penalty(e.finish(work, cost))
}

// None stands for no executor.
const None = -1

// best returns the executor with the highest score, among those that have one.
func best(executors []Executor, score func(Executor) (time.Duration, bool)) int {
	chosen, highest := None, time.Duration(0)
	for i, executor := range executors {
		if value, ok := score(executor); ok && (chosen == None || value > highest) {
			chosen, highest = i, value
		}
	}
	return chosen
}
