package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/schedule"
)

// tick is the step of virtual time.
const tick = 10 * time.Millisecond

// world is a scenario being played out under one policy. The phones' failures and the cameras' GOPs
// come from their own random streams, so every policy meets the same ones.
type world struct {
	scenario
	policy  policy
	random  *rand.Rand
	now     time.Duration
	phones  []*phone
	cameras []*camera
	// gops are those not yet finished or dropped, oldest first.
	gops []*gop
	outcome
}

type outcome struct {
	gops, missed int
	// work counts frames processed, copies and lost attempts included.
	work, joules float64
	// firstFloor is when a phone first reached its battery floor, and zero if none did.
	firstFloor time.Duration
	// wakings counts the times that an idle phone was given work.
	wakings            int
	forecast, finished time.Duration
}

type camera struct {
	source   schedule.Source
	random   *rand.Rand
	maxDelay time.Duration
	nextGOP  time.Duration
}

type gop struct {
	camera *camera
	start  time.Duration
	// cost is the work in each frame.
	cost float64
	// answered counts the frames that have a result.
	answered int
	attempts []*attempt
	tried    bool
	missed   bool
	over     bool
	// recorded GOPs exist whole from the start, and have no deadline.
	recorded bool
}

const frameInterval = gopLength / gopFrames

func (g *gop) arrival(frame int) time.Duration {
	if g.recorded {
		return g.start
	}
	return g.start + time.Duration(frame)*frameInterval
}

func (g *gop) deadline(frame int) time.Duration { return g.arrival(frame) + g.camera.maxDelay }

// arrived counts the frames that exist at an instant.
func (g *gop) arrived(at time.Duration) int {
	if g.recorded {
		return gopFrames
	}
	return min(int((at-g.start)/frameInterval)+1, gopFrames)
}

func newWorld(s scenario, p policy, seed uint64) *world {
	w := &world{scenario: s, policy: p, random: rand.New(rand.NewPCG(seed, 0)), now: tick}
	stream := func() *rand.Rand { return rand.New(rand.NewPCG(w.random.Uint64(), 0)) }
	var capacity float64
	for range phones {
		phone := newPhone(s.draw(w.random), stream(), w.now)
		w.phones, capacity = append(w.phones, phone), capacity+phone.surviving()
	}
	for i := range int(s.load * capacity) {
		w.cameras = append(w.cameras, &camera{
			random: stream(), maxDelay: maxDelays[i%len(maxDelays)], nextGOP: w.now + time.Duration(w.random.Int64N(int64(gopLength))),
		})
	}
	return w
}

// run plays until the scenario ends, or done says so.
func (w *world) run(done func(*world) bool) outcome {
	for ; !done(w); w.now += tick {
		for _, phone := range w.phones {
			phone.step(w)
		}
		for _, c := range w.cameras {
			if w.now >= c.nextGOP {
				w.gops = append(w.gops, &gop{camera: c, start: w.now, cost: logNormal(c.random, costSpread)})
				c.nextGOP += gopLength
			}
		}
		w.policy.dispatch(w)
		w.gops = slices.DeleteFunc(w.gops, w.settle)
	}
	return w.outcome
}

func atEnd(w *world) bool { return w.now > w.length }

// settle reports whether a GOP is over, and then counts it.
func (w *world) settle(g *gop) bool {
	if g.answered < gopFrames && !g.recorded {
		g.missed = g.missed || g.over || w.now > g.deadline(g.answered)
		g.over = g.over || w.now > g.arrival(g.answered)+giveUpAfter
	}
	if g.answered < gopFrames && !g.over {
		return false
	}
	for len(g.attempts) > 0 {
		loser := g.attempts[0]
		g.camera.source.Outrun(&loser.phone.node, loser.report(w.now), w.now)
		loser.end()
	}
	w.outcome.gops++
	if g.missed {
		w.missed++
	}
	return true
}

// usable returns the phones that the home would send work to.
func (w *world) usable() []*phone {
	return slices.DeleteFunc(slices.Clone(w.phones), func(p *phone) bool { return p.suspect || !p.awake })
}
