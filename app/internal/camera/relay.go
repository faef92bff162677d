package camera

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec/play"
)

const (
	// viewerQueue is several seconds of pictures and sound.
	viewerQueue = 512
	// A GOP past maxPrimer would take a new viewer longer to catch up on than the next keyframe will.
	maxPrimer = 8 << 20
	// staleAfter is how long after its last picture a GOP is no use to a new viewer.
	staleAfter = nextFrameWithin
)

// relay passes one stream on to any number of subscribers, and lets a new one start in the middle of a GOP.
type relay struct {
	live *broadcast[play.Cue]

	mu sync.Mutex
	// primer is the pictures of the current GOP so far, and is nil if they are too many.
	primer      []play.Cue
	primerBytes int
}

func newRelay() *relay { return &relay{live: newBroadcast[play.Cue]()} }

func (r *relay) send(cue play.Cue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live.send(cue)
	if cue.Sound != nil {
		return
	}
	cue.Past = true
	r.primerBytes += cue.Size()
	switch {
	case cue.Unit.Key:
		r.primer, r.primerBytes = []play.Cue{cue}, cue.Size()
	case r.primer != nil && r.primerBytes <= maxPrimer:
		r.primer = append(r.primer, cue)
	default:
		r.primer = nil
	}
}

// gop returns the current GOP so far, or nothing if the stream has stopped.
func (r *relay) gop() []play.Cue {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fresh()
}

func (r *relay) fresh() []play.Cue {
	if len(r.primer) == 0 || time.Since(r.primer[len(r.primer)-1].At) >= staleAfter {
		return nil
	}
	return slices.Clip(r.primer)
}

// subscribe returns the current GOP so far, and all that follows until ctx ends or the subscriber falls far behind.
func (r *relay) subscribe(ctx context.Context) (primer []play.Cue, live <-chan play.Cue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fresh(), r.live.subscribe(ctx, viewerQueue)
}

// follow yields the stream from a key unit on. It yields nothing once ctx has ended, whatever is queued.
func (r *relay) follow(ctx context.Context) iter.Seq[play.Cue] {
	return func(yield func(play.Cue) bool) {
		subscribed, leave := context.WithCancel(ctx)
		defer leave()
		primer, live := r.subscribe(subscribed)
		for _, cue := range primer {
			if ctx.Err() != nil || !yield(cue) {
				return
			}
		}
		started := len(primer) > 0
		for cue := range live {
			if started = started || cue.Unit.Key; ctx.Err() != nil || started && !yield(cue) {
				return
			}
		}
	}
}

// await returns the current GOP so far as soon as there is one, or nothing if ctx ends first.
func (r *relay) await(ctx context.Context) []play.Cue {
	if gop := r.gop(); gop != nil {
		return gop
	}
	for key := range r.follow(ctx) {
		return []play.Cue{key}
	}
	return nil
}
