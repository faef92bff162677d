package main

import "github.com/mobilestorm/mobilestorm/pipeline/schedule"

// batch analyses a recording in the background, and notes what it forecast when a twentieth was done.
type batch struct {
	recording camera
	read      int
}

func (*batch) ordersByDeadline() bool { return false }

func (b *batch) dispatch(w *world) {
	if w.now < batchSubmitted {
		return
	}
	source := &b.recording.source
	if w.forecast == 0 && w.outcome.gops >= w.batchGOPs/20 {
		left := (w.batchGOPs - w.outcome.gops) * gopFrames
		w.forecast = w.now - batchSubmitted + source.Forecast(left, gopFrames, w.executors(w.phones))
	}
	for b.offer(w) {
	}
	for _, g := range w.gops {
		if b.read < w.batchGOPs || len(g.attempts) != 1 {
			continue
		}
		others := w.usableBut(g.attempts[0].phone)
		if chosen := source.Overtake(gopFrames, g.attempts[0].report(w.now), w.executors(others)); chosen != schedule.None {
			others[chosen].take(g, w.now)
		}
	}
	w.finished = w.now - batchSubmitted
}

// offer reports whether a phone took a GOP.
func (b *batch) offer(w *world) bool {
	if len(w.waiting()) == 0 && b.read < w.batchGOPs {
		w.gops = append(w.gops, &gop{camera: &b.recording, start: w.now, cost: logNormal(w.random, costSpread), recorded: true})
		b.read++
	}
	waiting, usable := w.waiting(), w.usable()
	chosen := b.recording.source.Background(gopFrames, w.executors(usable))
	if len(waiting) == 0 || chosen == schedule.None {
		return false
	}
	usable[chosen].take(waiting[0], w.now)
	return true
}

func batchDone(w *world) bool { return w.outcome.gops == w.batchGOPs || atEnd(w) }
