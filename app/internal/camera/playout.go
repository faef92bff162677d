package camera

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
)

const (
	// viewerQueue is several seconds of pictures. A viewer that far behind is cut off, and connects again.
	viewerQueue = 256
	// A GOP past maxPrimer would take a new viewer longer to catch up on than the next keyframe will.
	maxPrimer = 8 << 20
	// staleAfter is how long after its last picture a GOP is no use to a new viewer.
	staleAfter = nextFrameWithin
)

// playout holds the camera's own pictures back until they are due, and joins each to its result.
type playout struct {
	viewers *broadcast[rtc.Picture]
	added   chan struct{}

	mu      sync.Mutex
	pace    pace
	waiting []rtc.Picture
	// primer is what has been shown of the current GOP, and is nil if that is too much.
	primer      []rtc.Picture
	primerBytes int
}

func newPlayout(maxDelay time.Duration) *playout {
	return &playout{viewers: newBroadcast[rtc.Picture](), added: make(chan struct{}, 1), pace: newPace(maxDelay)}
}

func (p *playout) add(unit codec.AccessUnit, arrived time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, rtc.Picture{Unit: unit, At: p.pace.due(unit.DTS, arrived)})
	if len(p.waiting) == 1 {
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
	if i := slices.IndexFunc(p.waiting, func(picture rtc.Picture) bool { return picture.Unit.PTS == pts }); i >= 0 {
		p.waiting[i].Overlay = overlay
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

// showDue returns a channel that fires when the next picture is due, or nil if none is waiting.
func (p *playout) showDue() <-chan time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.waiting) > 0 {
		picture := p.waiting[0]
		if wait := time.Until(picture.At); wait > 0 {
			return time.After(wait)
		}
		p.waiting[0], p.waiting = rtc.Picture{}, p.waiting[1:]
		p.viewers.send(picture)

		p.primerBytes += len(picture.Unit.Data)
		switch {
		case picture.Unit.Key:
			p.primer, p.primerBytes = []rtc.Picture{picture}, len(picture.Unit.Data)
		case p.primer != nil && p.primerBytes <= maxPrimer:
			p.primer = append(p.primer, picture)
		default:
			p.primer = nil
		}
	}
	return nil
}

func (p *playout) view(ctx context.Context) (primer []rtc.Picture, live <-chan rtc.Picture) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.primer) > 0 && time.Since(p.primer[len(p.primer)-1].At) < staleAfter {
		primer = slices.Clone(p.primer)
	}
	return primer, p.viewers.subscribe(ctx, viewerQueue)
}

func (p *playout) currentDelay() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pace.delay
}
