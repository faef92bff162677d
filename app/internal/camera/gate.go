package camera

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

var errCutOff = errors.New("the viewer was cut off")

// privacy is the part of the settings that decides what may be seen.
type privacy struct {
	on bool
	// careful says that the results are good enough to hide faces by.
	careful bool
	areas   []render.Area
}

func privacyOf(settings Settings) privacy {
	if !settings.Private {
		return privacy{}
	}
	return privacy{on: true, careful: settings.Policy.Settings.Careful, areas: settings.Areas}
}

// gate is the one way from the camera to anybody who watches or taps it. It sends each cue to the current era and to no other.
type gate struct {
	camera context.Context

	mu  sync.Mutex
	era *era
	// admitted ends when those who are watching are cut off.
	admitted context.Context
	expel    context.CancelCauseFunc
}

// era holds all that is made of the camera's video under one setting of privacy: primers, renderers and
// the snapshot. A change of that setting ends it, so nothing made before the change is served after it.
type era struct {
	ctx     context.Context
	end     context.CancelFunc
	privacy privacy
	// source is the camera's own, clear video. In a private era only renderers may read it.
	source *relay
	// arrivals is the same ahead of playout. In a private era it gets nothing.
	arrivals *relay
	// since is the decoding time of the first GOP that began after privacy was last turned on or off.
	since *atomic.Int64

	mu         sync.Mutex
	renditions map[look]*rendition
	snapshot   snapshot
}

// notYet is an era's since until such a GOP has begun.
const notYet = math.MaxInt64

func newGate(camera context.Context, privacy privacy) *gate {
	g := &gate{camera: camera}
	g.admitted, g.expel = context.WithCancelCause(camera)
	g.era = g.newEra(privacy, new(atomic.Int64))
	return g
}

func (g *gate) newEra(privacy privacy, since *atomic.Int64) *era {
	e := &era{privacy: privacy, source: newRelay(), arrivals: newRelay(), since: since, renditions: map[look]*rendition{}}
	e.ctx, e.end = context.WithCancel(g.camera)
	return e
}

// set starts a new era if privacy has changed.
func (g *gate) set(privacy privacy) {
	g.mu.Lock()
	defer g.mu.Unlock()
	old, since := g.era, g.era.since
	if privacy.on != old.privacy.on || privacy.careful != old.privacy.careful {
		since = new(atomic.Int64)
		since.Store(notYet)
	} else if slices.Equal(privacy.areas, old.privacy.areas) {
		return
	}
	if privacy.on && !old.privacy.on {
		g.expelAll()
	}
	old.end()
	if g.era = g.newEra(privacy, since); privacy.on {
		for _, cue := range old.source.gop() { // Renderers then need not wait for a keyframe.
			g.era.source.send(cue)
		}
	}
}

// arrive must hear of each unit before the topology does.
func (g *gate) arrive(cue play.Cue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if cue.Unit.Key {
		g.era.since.CompareAndSwap(notYet, int64(cue.Unit.DTS))
	}
	if !g.era.privacy.on {
		g.era.arrivals.send(cue) // A relay starts everybody at a key unit, so at one of this era.
	}
}

func (g *gate) show(cue play.Cue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// What was filmed in privacy mode and is still held back must not come out clear when the mode ends.
	if cue.Sound != nil || g.era.privacy.on || g.era.covers(cue) {
		g.era.source.send(cue)
	}
}

// covers reports whether a picture's GOP began after privacy was last turned on or off.
func (e *era) covers(picture play.Cue) bool { return int64(picture.Unit.DTS) >= e.since.Load() }

func (g *gate) current() *era {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.era
}

// admission lasts until the next cut.
func (g *gate) admission() context.Context {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.admitted
}

func (g *gate) cut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expelAll()
}

func (g *gate) expelAll() {
	g.expel(errCutOff)
	g.admitted, g.expel = context.WithCancelCause(g.camera)
}

// within returns a context that ends with either of two: with the first at once, and with the second soon after.
func within(first, second context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(first)
	stop := context.AfterFunc(second, func() { cancel(context.Cause(second)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
