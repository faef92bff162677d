package record

import (
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// dumpEvery is how long a bucket fills while the disks keep up, and so about what a crash loses.
const dumpEvery = 500 * time.Millisecond

// Track records one camera. Its methods never wait, and take times on the camera's timeline.
type Track struct {
	recorder *Recorder
	wheel    *wheel
	wake     chan struct{}

	// dumping guards the writer, and is held while a bucket is dumped.
	dumping sync.Mutex
	writer  writer

	// The wheel's lock guards the rest.
	filling *bucket
	// waiting has the oldest first, which may be dumping.
	waiting []*bucket
	clock   clock
	lastDTS time.Duration
	// whole is false from a picture that was lost until the next key unit.
	whole, closed bool
	droppedAt     time.Time
}

// Start starts to record a camera, from its next key unit.
func (r *Recorder) Start(camera string) *Track {
	t := &Track{recorder: r, wheel: r.wheel, wake: make(chan struct{}, 1), writer: writer{recorder: r, camera: camera}}
	r.mu.Lock()
	r.tracks[t] = struct{}{}
	cameras := len(r.tracks)
	r.mu.Unlock()
	r.wheel.Lock()
	r.wheel.fit(cameras)
	r.wheel.Unlock()
	r.dumping.Go(t.run)
	return t
}

// Picture takes the next picture in decoding order.
func (t *Track) Picture(unit codec.AccessUnit, arrived time.Time) {
	t.wheel.Lock()
	defer t.wheel.Unlock()
	jumped := unit.Key && t.clock.note(unit.DTS, arrived)
	entry := fragment.Entry{Picture: &unit}.Shifted(t.clock.offset(unit.PTS))
	if jumped || entry.Time() <= t.lastDTS {
		t.whole = false
	}
	if !t.whole && unit.Key {
		t.whole = t.pour(fragment.Entry{})
	}
	t.whole, t.lastDTS = t.whole && t.pour(entry), entry.Time()
}

// Sound takes a packet of Opus.
func (t *Track) Sound(sound codec.Sound) { t.add(fragment.Entry{Sound: &sound}) }

// Result takes a picture's result, which may come seconds before or after it.
func (t *Track) Result(result video.Result) {
	if !result.Skipped {
		t.add(fragment.Entry{Result: &result})
	}
}

func (t *Track) add(entry fragment.Entry) {
	t.wheel.Lock()
	defer t.wheel.Unlock()
	if t.clock.set {
		t.pour(entry.Shifted(t.clock.offset(entry.Time())))
	}
}

// pour reports false if the entry is lost, for want of a bucket.
func (t *Track) pour(entry fragment.Entry) bool {
	if t.closed {
		return false
	}
	if t.filling == nil {
		if t.filling = t.wheel.take(t.writer.camera); t.filling == nil {
			t.droppedAt = time.Now()
			return false
		}
	}
	t.filling.entries = append(t.filling.entries, entry)
	if t.filling.Bytes += entry.Size(); t.filling.Bytes >= BucketSize {
		t.seal()
		signal(t.wake)
	}
	return true
}

func (t *Track) seal() {
	if t.filling != nil {
		t.filling.State = Waiting
		t.waiting, t.filling = append(t.waiting, t.filling), nil
	}
}

// Close stops recording. What has been taken is still dumped.
func (t *Track) Close() {
	t.wheel.Lock()
	defer t.wheel.Unlock()
	t.closed = true
	t.seal()
	signal(t.wake)
}

func (t *Track) run() {
	r := t.recorder
	ticker := time.NewTicker(dumpEvery)
	defer ticker.Stop()
	for finished := false; !finished && r.ctx.Err() == nil; {
		select {
		case <-ticker.C:
			t.wheel.Lock()
			// Behind a bucket that waits, one that is sealed early would only waste its room.
			if len(t.waiting) == 0 {
				t.seal()
			}
			t.wheel.Unlock()
		case <-t.wake:
		case <-r.ctx.Done():
		}
		for more := true; more; {
			more, finished = t.dump()
		}
	}
	t.dumping.Lock()
	t.writer.close()
	t.dumping.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.tracks, t)
}

// dump writes the oldest bucket that waits. What no disk takes goes on waiting.
func (t *Track) dump() (more, finished bool) {
	t.dumping.Lock()
	defer t.dumping.Unlock()
	t.wheel.Lock()
	if len(t.waiting) == 0 {
		finished = t.closed
		t.wheel.Unlock()
		t.writer.closeIdle()
		return false, finished
	}
	b := t.waiting[0]
	b.State = Dumping
	t.wheel.Unlock()

	rest, err := t.writer.write(b.entries)

	t.wheel.Lock()
	defer t.wheel.Unlock()
	if err != nil {
		b.entries, b.State = rest, Waiting
		return false, false
	}
	t.waiting = t.waiting[1:]
	t.wheel.empty(b)
	return true, false
}

// forget drops a span from all that is not yet in a closed file. The caller holds t.dumping.
func (t *Track) forget(cut span) {
	t.writer.forget(cut)
	t.wheel.Lock()
	defer t.wheel.Unlock()
	t.seal()
	for _, b := range t.waiting {
		b.entries = without(b.entries, cut)
	}
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
