package schedule

import (
	"math"
	"time"
)

// sharesKept is the time in which a source's past admissions lose two thirds of their weight.
const sharesKept = 20 * time.Second

// Source is what a sender has learned about one spout.
type Source struct {
	// cost is apart so that the nodes which refer to it do not keep the spout alive.
	cost *mean
	// offered is its latest live group, and verdict what became of it.
	offered            Work
	offeredAt          time.Duration
	priority           int
	verdict            Verdict
	strainedAt, shedAt time.Duration
	// shedShare is the recent share of its time that was shed.
	shedShare float64
}

// mean is that of the latest values, which number this many.
type mean struct{ value, count float64 }

func (s *Source) meanCost() *mean {
	if s.cost == nil {
		s.cost = &mean{value: 1}
	}
	return s.cost
}

// Cost is the work in one of its tuples.
func (s *Source) Cost() float64 { return s.meanCost().value }

// Measured reports whether its cost is more than a guess.
func (s *Source) Measured() bool { return s.meanCost().count > 0 }

// Offer notes a live group, whether or not there is an executor for it. The priority weighs the source's share
// under overload, and zero counts as 1.
func (s *Source) Offer(work Work, priority int, now time.Duration) {
	s.offered, s.offeredAt, s.priority = work, now, max(priority, 1)
}

// Learn takes the busy time per tuple of a group that a node has finished.
//
// That one figure says something about both. The cost is reckoned against the nodes' trials, which keeps it
// in true units, and the node's speed is then whatever explains the rest.
func (s *Source) Learn(node *Node, pace, now time.Duration) {
	if pace <= 0 {
		return
	}
	const costsKept = 32
	cost := s.meanCost()
	cost.count = min(cost.count+1, costsKept)
	cost.value += (pace.Seconds()*node.trialSpeed() - cost.value) / cost.count
	s.learnSpeed(node, pace, now)
}

func (s *Source) learnSpeed(node *Node, pace, now time.Duration) {
	const weight = 0.4
	expected := s.Cost() / node.Speed(now)
	node.pace, node.yardstick, node.measured = expected+weight*(pace.Seconds()-expected), s.cost, now
}

// Demand is what a live source asks of the cluster, and what it gets.
type Demand struct {
	// Rate is in units a second.
	Rate float64
	// Slowest is the least speed at which one executor finishes one of its groups in time.
	Slowest float64
	// Strained and Shedding say that one of its last few groups was lean or shed, and that one was shed.
	Strained, Shedding bool
	// Shed is the recent share of its time that was shed.
	Shed float64
}

// Demand is zero for a source that has stopped.
func (s *Source) Demand(now time.Duration) Demand {
	if !s.lately(s.offeredAt, now) {
		return Demand{}
	}
	return Demand{
		Rate: s.Cost() * s.offered.Rate(), Slowest: s.work() / (s.offered.Span + s.offered.allowance()).Seconds(),
		Strained: s.lately(s.strainedAt, now), Shedding: s.lately(s.shedAt, now), Shed: s.shedShare,
	}
}

func (s *Source) lately(at, now time.Duration) bool {
	return at != 0 && now-at <= s.offered.Span+2*time.Second
}

// Verdict is what became of the group that it last offered.
func (s *Source) Verdict() Verdict { return s.verdict }

func (s *Source) work() float64 { return s.Cost() * float64(s.offered.Tuples) }

func (s *Source) record(verdict Verdict) {
	shed := 0.0
	if s.verdict = verdict; verdict != Full {
		s.strainedAt = s.offeredAt
	}
	if verdict == Shed {
		shed, s.shedAt = 1, s.offeredAt
	}
	s.shedShare += (shed - s.shedShare) * -math.Expm1(-s.offered.Span.Seconds()/sharesKept.Seconds())
}

// served is the share of its time that has been analysed, for each point of priority.
func (s *Source) served() float64 { return (1 - s.shedShare) / float64(s.priority) }
