package record

import (
	"sync"

	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

const (
	// BucketSize is when a bucket is full, in bytes.
	BucketSize = 4 << 20
	// Each camera brings a bucket for each busy state. The spare ones ride out a disk that stalls.
	bucketsPerCamera = 3
	spareBuckets     = 21
)

// BucketState is a bucket's place on the wheel.
type BucketState string

// The states, in the order that a bucket goes through them.
const (
	Idle    BucketState = "idle"
	Filling BucketState = "filling"
	Waiting BucketState = "waiting"
	Dumping BucketState = "dumping"
)

// Bucket describes one bucket.
type Bucket struct {
	State  BucketState
	Camera string
	Bytes  int
}

// bucket holds consecutive entries of one camera. It refers to their data, and copies none.
type bucket struct {
	Bucket
	entries []fragment.Entry
}

// wheel bounds the memory of all that has not reached a disk. Its lock is never held over I/O,
// and also guards each track's buckets.
type wheel struct {
	sync.Mutex
	buckets []*bucket
	// idle is a queue, so the buckets take turns.
	idle []*bucket
}

func newWheel() *wheel {
	w := &wheel{}
	w.fit(0)
	return w
}

func (w *wheel) fit(cameras int) {
	for len(w.buckets) < spareBuckets+bucketsPerCamera*cameras {
		b := &bucket{}
		w.buckets = append(w.buckets, b)
		w.empty(b)
	}
}

// take returns nil if no bucket is idle.
func (w *wheel) take(camera string) *bucket {
	if len(w.idle) == 0 {
		return nil
	}
	b := w.idle[0]
	w.idle, b.State, b.Camera = w.idle[1:], Filling, camera
	return b
}

func (w *wheel) empty(b *bucket) {
	*b = bucket{Bucket: Bucket{State: Idle}}
	w.idle = append(w.idle, b)
}

func (w *wheel) describe() []Bucket {
	w.Lock()
	defer w.Unlock()
	buckets := make([]Bucket, len(w.buckets))
	for i, b := range w.buckets {
		buckets[i] = b.Bucket
	}
	return buckets
}
