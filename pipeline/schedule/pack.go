package schedule

import (
	"cmp"
	"slices"
)

const (
	// fullEnough is the share of their time that packed nodes may be busy for, and still keep deadlines.
	fullEnough = 0.8
	// Nodes are let go only if the rest could carry this much more than the load, so that the size does not flap.
	shrinkMargin = 1.2
	// turnLength is how many points of battery a phone falls below an idle one before they swap.
	turnLength = 8
)

// Candidate is a node that could be given work.
type Candidate struct {
	// Capacity is the speed of all its executors together.
	Capacity float64
	// Mains is true unless it runs on a battery. Charge is then the points of battery above its floor.
	Mains  bool
	Charge float64
	// Busy says that it is given work now.
	Busy bool
}

// Need is a load, in units a second, that only some candidates can carry.
type Need struct {
	Load float64
	Can  func(candidate int) bool
}

// Pack chooses the fewest candidates that meet every need even if they lose one of their number. It takes mains power
// first, and then the fullest batteries. A need that cannot be met gets all who can help.
func Pack(candidates []Candidate, needs []Need) []bool {
	p := packing{candidates, needs, make([]bool, len(candidates)), make([]tally, len(needs))}
	order := byPreference(candidates)
	for need := range needs {
		for _, i := range order {
			if !p.chosen[i] && needs[need].Can(i) && p.wants(need, i, p.carried[need]) {
				p.set(i, true)
			}
		}
	}
	// A fast node that was taken late may have made slower ones needless.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(candidates[a].Capacity, candidates[b].Capacity) })
	for _, mains := range []bool{false, true} {
		for _, i := range order {
			if p.chosen[i] && candidates[i].Mains == mains && p.needless(i) {
				p.set(i, false)
			}
		}
	}
	return p.chosen
}

type packing struct {
	candidates []Candidate
	needs      []Need
	chosen     []bool
	// carried is the capacity that has been chosen for each need.
	carried []tally
}

// tally is the capacity of some nodes. Taking one away leaves largest alone, which errs on the safe side.
type tally struct{ total, largest float64 }

func (p *packing) set(i int, chosen bool) {
	capacity := p.candidates[i].Capacity
	if p.chosen[i] = chosen; !chosen {
		capacity = -capacity
	}
	for need, t := range p.carried {
		if p.needs[need].Can(i) {
			p.carried[need] = tally{t.total + capacity, max(t.largest, capacity)}
		}
	}
}

// wants reports whether a need calls for a candidate, given what the others carry.
func (p *packing) wants(need, i int, others tally) bool {
	load := p.needs[need].Load
	if p.candidates[i].Busy {
		load *= shrinkMargin
	}
	return fullEnough*(others.total-others.largest) < load
}

func (p *packing) needless(i int) bool {
	for need, t := range p.carried {
		if p.needs[need].Can(i) && p.wants(need, i, tally{t.total - p.candidates[i].Capacity, t.largest}) {
			return false
		}
	}
	return true
}

func byPreference(candidates []Candidate) []int {
	const aboveAnyBattery, settledBonus = 1000, 1.25
	merit := make([]float64, len(candidates))
	order := make([]int, len(candidates))
	for i, c := range candidates {
		switch order[i] = i; {
		case c.Mains && c.Busy:
			merit[i] = aboveAnyBattery + c.Capacity*settledBonus
		case c.Mains:
			merit[i] = aboveAnyBattery + c.Capacity
		case c.Busy:
			merit[i] = c.Charge + turnLength
		default:
			merit[i] = c.Charge
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(merit[b], merit[a]), cmp.Compare(candidates[b].Capacity, candidates[a].Capacity))
	})
	return order
}

// Shortfall is how many more nodes of a capacity it takes to carry a load in full.
func Shortfall(load, capacity, each float64) (nodes int) {
	for each > 0 && fullEnough*(capacity+float64(nodes)*each) < load {
		nodes++
	}
	return nodes
}
