package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// phone is a node with one executor.
type phone struct {
	hardware
	random *rand.Rand
	// down lasts from failed until changes. The home learns of it at noticed, and suspects the phone from then on.
	down, suspect            bool
	failed, changes, noticed time.Duration
	awake                    bool
	attempts                 []*attempt

	// The rest is what the home knows.
	node     schedule.Node
	lastUsed time.Duration
	// moved is when it last finished a frame, or had none to do.
	moved time.Duration
}

type attempt struct {
	gop   *gop
	phone *phone
	start time.Duration
	// progress is in frames.
	progress float64
	busy     time.Duration
}

func newPhone(h hardware, random *rand.Rand, now time.Duration) *phone {
	p := &phone{hardware: h, random: random, awake: true}
	p.node.Calibrate(h.trial)
	p.node.SetDown(false, now)
	p.planFailure(now)
	return p
}

func (p *phone) planFailure(now time.Duration) {
	p.changes = math.MaxInt64
	if p.failures > 0 {
		p.changes = now + time.Duration(min(p.random.ExpFloat64()/p.failures, 1e6)*float64(time.Second))
	}
}

func (p *phone) take(g *gop, now time.Duration) {
	a := &attempt{gop: g, phone: p, start: now}
	p.attempts, g.attempts, g.tried, p.lastUsed = append(p.attempts, a), append(g.attempts, a), true, now
}

func (a *attempt) end() {
	same := func(other *attempt) bool { return other == a }
	a.phone.attempts, a.gop.attempts = slices.DeleteFunc(a.phone.attempts, same), slices.DeleteFunc(a.gop.attempts, same)
}

func (a *attempt) done() int { return int(a.progress) }

// ready is when the next frame is there to be worked on. The whole round trip is charged on the way out.
func (a *attempt) ready() time.Duration {
	return max(a.start, a.gop.arrival(a.done())) + a.phone.roundTrip
}

func (p *phone) step(w *world) {
	p.failOrRecover(w.now)
	if !slices.ContainsFunc(p.attempts, func(a *attempt) bool { return a.ready()-p.roundTrip < w.now }) {
		p.moved = w.now
	}
	power := idlePower
	if p.awake || len(p.attempts) > 0 {
		power = w.awakePower
	}
	joules := power * tick.Seconds()
	for left := tick; !p.down && left > 0; {
		a := p.next(w)
		if a == nil {
			break
		}
		spent, frames := a.advance(w, left)
		left -= spent
		w.work += frames
		joules += workingPower*spent.Seconds() + powerPerMbps*cameraMbps*frames*frameInterval.Seconds()
	}
	w.joules += joules
	if p.battery -= 100 * joules / batteryJoules; p.battery <= batteryFloor && w.firstFloor == 0 {
		w.firstFloor = w.now
	}
}

func (p *phone) failOrRecover(now time.Duration) {
	switch {
	case now < p.changes:
	case p.down:
		p.dropWork()
		p.down, p.suspect = false, false
		p.node.SetDown(false, now)
		p.planFailure(now)
	default:
		p.down, p.failed, p.noticed = true, now, now+time.Duration(p.random.IntN(2))*noticeSilence
		p.changes = now + time.Duration(p.random.ExpFloat64()*float64(meanRecovery))
	}
	if p.down && !p.suspect && now >= p.noticed {
		p.dropWork()
	}
}

func (p *phone) dropWork() {
	p.suspect = true
	p.node.SetDown(true, p.failed)
	for len(p.attempts) > 0 {
		p.attempts[0].end()
	}
}

// next picks the attempt whose frame is first in the executor's queue.
func (p *phone) next(w *world) (first *attempt) {
	place := func(a *attempt) time.Duration {
		if w.policy.ordersByDeadline() {
			return a.gop.deadline(a.done())
		}
		return a.ready()
	}
	for _, a := range p.attempts {
		if a.ready() <= w.now && (first == nil || place(a) < place(first)) {
			first = a
		}
	}
	return first
}

// advance works on the frame in hand for at most some time.
func (a *attempt) advance(w *world, most time.Duration) (spent time.Duration, frames float64) {
	perSecond := a.phone.speed / a.gop.cost
	frames = float64(a.done()+1) - a.progress
	spent = time.Duration(frames / perSecond * float64(time.Second))
	if spent > most {
		a.progress, a.busy = a.progress+perSecond*most.Seconds(), a.busy+most
		return most, perSecond * most.Seconds()
	}
	a.progress, a.busy, a.phone.moved = float64(a.done()+1), a.busy+spent, w.now
	a.gop.answered = max(a.gop.answered, a.done())
	if a.done() == gopFrames {
		a.gop.camera.source.Learn(&a.phone.node, a.busy/gopFrames, w.now)
		a.end()
	}
	return spent, frames
}
