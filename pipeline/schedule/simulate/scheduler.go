package main

import (
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// The home looks for late GOPs, and Nimbus packs, this often.
const hedgeInterval, packInterval = 100 * time.Millisecond, time.Second

// scheduler asks package schedule for every decision, as the runtime and Nimbus do.
type scheduler struct {
	// packs is the size "auto".
	packs bool
}

func (scheduler) ordersByDeadline() bool { return true }

func (s scheduler) dispatch(w *world) {
	if s.packs && w.now%packInterval == 0 {
		pack(w)
	}
	for _, g := range w.waiting() {
		usable := w.usable()
		if len(usable) == 0 {
			return
		}
		source, work, executors := &g.camera.source, g.work(w.now), w.executors(usable)
		if g.tried {
			usable[schedule.ByDeadline(source, work, executors)].take(g, w.now)
			continue
		}
		source.Offer(work, 1, w.now)
		if chosen, verdict := source.Admit(executors, w.rivals(g.camera), schedule.ByDeadline, w.now); verdict == schedule.Shed {
			g.over = true
		} else {
			usable[chosen].take(g, w.now) // A lean GOP is given no discount, which the baselines would not have.
		}
	}
	if w.now%hedgeInterval == 0 {
		hedge(w)
	}
}

func hedge(w *world) {
	for _, g := range w.gops {
		source, work := &g.camera.source, g.work(w.now)
		if len(g.attempts) != 1 || !source.Late(work, g.attempts[0].report(w.now)) {
			continue
		}
		others := w.usableBut(g.attempts[0].phone)
		if chosen := source.Hedge(work, g.attempts[0].report(w.now), w.executors(others)); chosen != schedule.None {
			others[chosen].take(g, w.now)
		}
	}
}

func pack(w *world) {
	need := schedule.Need{Can: func(i int) bool { return !w.phones[i].suspect }}
	for _, c := range w.cameras {
		need.Load += c.source.Demand(w.now).Rate
	}
	var candidates []schedule.Candidate
	for _, p := range w.phones {
		candidates = append(candidates, schedule.Candidate{
			Capacity: p.node.Speed(w.now), Charge: math.Round(p.battery) - batteryFloor, Busy: p.awake,
		})
	}
	for i, chosen := range schedule.Pack(candidates, []schedule.Need{need}) {
		if chosen && !w.phones[i].awake {
			w.wakings++
		}
		w.phones[i].awake = chosen
	}
}

func (g *gop) work(now time.Duration) schedule.Work {
	return schedule.Work{
		Tuples: gopFrames, Span: gopLength, Arriving: max(g.start+gopLength-now, 0), Deadline: g.deadline(gopFrames) - now,
		Next: g.deadline(g.answered) - now, Repeated: g.answered,
	}
}

func (w *world) rivals(own *camera) (rivals []*schedule.Source) {
	for _, c := range w.cameras {
		if c != own {
			rivals = append(rivals, &c.source)
		}
	}
	return rivals
}

func (w *world) usableBut(excluded *phone) []*phone {
	return slices.DeleteFunc(w.usable(), func(p *phone) bool { return p == excluded })
}

func (w *world) executors(phones []*phone) []schedule.Executor {
	executors := make([]schedule.Executor, len(phones))
	for i, p := range phones {
		executors[i] = p.executor(w.now, nil)
	}
	return executors
}

func (p *phone) executor(now time.Duration, without *attempt) schedule.Executor {
	executor := schedule.Executor{Speed: p.node.Speed(now), Link: p.roundTrip, Risk: p.node.Risk(now), LastUsed: p.lastUsed}
	for _, a := range p.attempts {
		if arrived := a.gop.arrived(now); a != without {
			executor.Add(schedule.Claim{
				Cost: a.gop.camera.source.Cost(), Queued: arrived - a.done(), Unsent: gopFrames - arrived,
				Rate: gopFrames / gopLength.Seconds(), Background: a.gop.recorded,
			})
		}
	}
	return executor
}

func (a *attempt) report(now time.Duration) schedule.Attempt {
	return schedule.Attempt{Executor: a.phone.executor(now, a), Done: a.done(), Busy: a.busy, Silence: now - a.phone.moved}
}
