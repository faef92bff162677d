package camera

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
)

// playout holds the camera's own pictures and sound back until they are due, and joins each picture to its result.
type playout struct {
	show  func(play.Cue)
	added chan struct{}

	mu   sync.Mutex
	pace pace
	// Pictures and sound each come in order, but either may run ahead of the other.
	pictures, sounds []play.Cue
	lastPTS          time.Duration
	// reordered lasts for the connection, since an encoder may use B-frames in some GOPs only.
	reordered bool
}

func newPlayout(maxDelay time.Duration, show func(play.Cue)) *playout {
	return &playout{show: show, added: make(chan struct{}, 1), pace: newPace(maxDelay)}
}

// reconnected says that what comes next may be encoded differently.
func (p *playout) reconnected() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reordered = false
}

func (p *playout) add(unit codec.AccessUnit, arrived time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reordered && !unit.Key && unit.PTS < p.lastPTS {
		p.reordered = true
		// A viewer's path is chosen at the key unit, which is most likely still here.
		for i := len(p.pictures) - 1; i >= 0; i-- {
			if p.pictures[i].Reordered = true; p.pictures[i].Unit.Key {
				break
			}
		}
	}
	p.lastPTS = unit.PTS
	p.enqueue(&p.pictures, play.Cue{Unit: unit, At: p.pace.due(unit.DTS, arrived), Reordered: p.reordered})
}

func (p *playout) addSound(sound codec.Sound) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enqueue(&p.sounds, play.Cue{Sound: &sound, At: p.pace.at(sound.PTS)})
}

func (p *playout) enqueue(queue *[]play.Cue, cue play.Cue) {
	if *queue = append(*queue, cue); len(*queue) == 1 {
		select {
		case p.added <- struct{}{}:
		default:
		}
	}
}

// annotate gives a picture its result, unless it has been shown without.
func (p *playout) annotate(pts time.Duration, overlay []byte, latency time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pace.noteLatency(latency, time.Now())
	if i := slices.IndexFunc(p.pictures, func(picture play.Cue) bool { return picture.Unit.PTS == pts }); i >= 0 {
		p.pictures[i].Overlay = overlay
	}
}

func (p *playout) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.added:
		case <-p.showDue():
		}
	}
}

// showDue returns a channel that fires when the next cue is due, or nil if none is waiting.
func (p *playout) showDue() <-chan time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.pictures)+len(p.sounds) > 0 {
		queue := &p.pictures
		if len(p.pictures) == 0 || len(p.sounds) > 0 && p.sounds[0].At.Before(p.pictures[0].At) {
			queue = &p.sounds
		}
		cue := (*queue)[0]
		if wait := time.Until(cue.At); wait > 0 {
			return time.After(wait)
		}
		(*queue)[0], *queue = play.Cue{}, (*queue)[1:]
		p.show(cue)
	}
	return nil
}

func (p *playout) configure(settings Settings) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pace.maxDelay = settings.Policy.MaxDelay; !settings.Sound {
		p.sounds = nil
	}
}

func (p *playout) currentDelay() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pace.delay
}
