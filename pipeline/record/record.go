// Package record keeps cameras' video, sound and results, and plays them back.
//
// It is a Water Wheel (Lv, Liu and Jin, SEKE 2021). What a camera sends fills a bucket in memory, and buckets
// rotate through idle, filling, write-waiting and dumping, so ingest never waits for a disk. They are dumped
// into fragmented MP4 files, on any number of disks. An index in SQLite says which bytes of which files
// count: it is written after them, and the files are made to agree with it.
package record

import (
	"context"
	"math"
	"sync"
	"time"
)

// closeWithin is how long the last buckets have to reach a disk.
const closeWithin = 3 * time.Second

// Recorder records any number of cameras.
type Recorder struct {
	index *index
	wheel *wheel
	ctx   context.Context
	stop  context.CancelFunc
	// dumping counts the tracks' goroutines, and keeping all the others.
	dumping, keeping sync.WaitGroup
	// erasing keeps a deletion from missing a file that an earlier one is copying.
	erasing sync.Mutex
	// stocktaking keeps an older stock from replacing a newer.
	stocktaking sync.Mutex

	mu     sync.Mutex
	stores map[string]*store
	tracks map[*Track]struct{}
	// open holds the names of the files that writers may still add to.
	open map[string]bool
	// stock is what the index last said, so that the status needs no disk.
	stock     stock
	retention Retention
}

// Open opens or makes the index at path. Nothing is recorded before [Recorder.SetStores].
func Open(path string) (*Recorder, error) {
	index, err := openIndex(path)
	if err != nil {
		return nil, err
	}
	r := &Recorder{index: index, wheel: newWheel(), stores: map[string]*store{}, tracks: map[*Track]struct{}{}, open: map[string]bool{}}
	if r.retention, err = index.retention(); err == nil {
		err = r.takeStock()
	}
	if err != nil {
		index.close()
		return nil, err
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.keeping.Go(r.keepRetention)
	return r, nil
}

// Close dumps what it can, and stops.
func (r *Recorder) Close() {
	for _, track := range r.tracksOf("") {
		track.Close()
	}
	defer time.AfterFunc(closeWithin, r.stop).Stop()
	r.dumping.Wait()
	r.stop()
	r.keeping.Wait()
	r.index.close()
}

// tracksOf returns one camera's tracks, or all.
func (r *Recorder) tracksOf(camera string) (tracks []*Track) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for track := range r.tracks {
		if camera == "" || track.writer.camera == camera {
			tracks = append(tracks, track)
		}
	}
	return tracks
}

// Range is a stretch of one camera's recording. A zero time leaves that end open.
type Range struct {
	Camera   string
	From, To time.Time
}

// span holds its start and not its end. Inside this package a time is the Duration since 1970.
type span struct{ from, to time.Duration }

var epoch = time.Unix(0, 0).UTC()

func sinceEpoch(t time.Time) time.Duration { return max(t.Sub(epoch), 0) }

func (r Range) span() span {
	if r.To.IsZero() {
		return span{sinceEpoch(r.From), math.MaxInt64}
	}
	return span{sinceEpoch(r.From), sinceEpoch(r.To)}
}

func (s span) holds(t time.Duration) bool { return s.from <= t && t < s.to }
