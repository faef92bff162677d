package main

import (
	"cmp"
	"slices"
)

// policy gives waiting GOPs to phones.
type policy interface {
	dispatch(*world)
	// ordersByDeadline says whether an executor takes the frame that is due first, or the one that came first.
	ordersByDeadline() bool
}

// baseline notices failures and replays GOPs as the scheduler does. It knows nothing of speeds or risks.
type baseline struct {
	pick       func(w *world, usable []*phone) *phone
	byDeadline bool
}

func (b baseline) ordersByDeadline() bool { return b.byDeadline }

func (b baseline) dispatch(w *world) {
	for _, g := range w.waiting() {
		if usable := w.usable(); len(usable) > 0 {
			b.pick(w, usable).take(g, w.now)
		}
	}
}

// waiting returns the GOPs that no phone has, the most urgent first.
func (w *world) waiting() (waiting []*gop) {
	for _, g := range w.gops {
		if len(g.attempts) == 0 && g.answered < gopFrames {
			waiting = append(waiting, g)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *gop) int { return cmp.Compare(a.deadline(a.answered), b.deadline(b.answered)) })
	return waiting
}

var (
	roundRobin = baseline{pick: func(_ *world, usable []*phone) *phone {
		return slices.MinFunc(usable, func(a, b *phone) int { return cmp.Compare(a.lastUsed, b.lastUsed) })
	}}
	atRandom = baseline{pick: func(w *world, usable []*phone) *phone { return usable[w.random.IntN(len(usable))] }}
	// earliestDeadline gives the most urgent GOP to the phone with the fewest frames to do, so faster phones get more.
	earliestDeadline = baseline{byDeadline: true, pick: func(_ *world, usable []*phone) *phone {
		return slices.MinFunc(usable, func(a, b *phone) int {
			return cmp.Or(a.outstanding()-b.outstanding(), cmp.Compare(a.lastUsed, b.lastUsed))
		})
	}}
)

func (p *phone) outstanding() (frames int) {
	for _, a := range p.attempts {
		frames += gopFrames - a.done()
	}
	return frames
}
