package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/internal/order"
	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
)

const (
	// Reserve is the space that is left free on each disk, in bytes, for all else that needs it.
	Reserve = 512 << 20
	// dumpsAtOnce lets one dump be written while another is synced. More would only make each slower.
	dumpsAtOnce = 2
	// A disk is slow once a dump has waited for it for slowAfter, and has failed once it has taken answerWithin.
	slowAfter    = 2 * time.Second
	answerWithin = 15 * time.Second
	// restAfterFailure is how long a disk that has failed is left alone, and troubleLasts how long trouble is reported.
	restAfterFailure = 2 * time.Second
	troubleLasts     = 10 * time.Second
)

var errSilent = fmt.Errorf("it did not answer in %v", answerWithin)

// Store is a disk that is within reach.
type Store struct {
	// Node is the id of its storage node, and empty for the appliance's own disk.
	Node, Name string
	Disk       disk.Disk
	// Accepts is false for one that gets no new recordings. It is still read and tidied if it has any.
	Accepts bool
}

// store is guarded by the recorder's lock, but for Node, Disk and the channels.
type store struct {
	Store
	ctx   context.Context
	stop  context.CancelCauseFunc
	turns chan struct{}
	wake  chan struct{}

	// stat is the disk's last good answer. absence is why the latest was not good, if so.
	stat    disk.Reply
	absence error

	failure          error
	failedAt, slowAt time.Time

	// files counts those that cameras are filling, and chosen is when the last was started.
	files   int
	chosen  time.Time
	written int64
	// rate is in bytes a second.
	rate float64
}

var errUnchecked = errors.New("it has not been checked yet")

// SetStores says which disks are within reach now. A node's Disk must stay good for as long as the node is listed.
func (r *Recorder) SetStores(stores []Store) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.stores
	r.stores = map[string]*store{}
	for _, given := range stores {
		last, known := r.stock.lastDiskOf(given.Node)
		s := before[given.Node]
		switch {
		case r.ctx.Err() != nil, !given.Accepts && !known:
			continue
		case s == nil:
			s = &store{Store: given, turns: make(chan struct{}, dumpsAtOnce), wake: make(chan struct{}, 1), absence: errUnchecked}
			s.stat.ID = last
			s.ctx, s.stop = context.WithCancelCause(r.ctx)
			r.keeping.Go(func() { r.keep(s) })
		}
		s.Name, s.Accepts, r.stores[given.Node] = given.Name, given.Accepts, s
		delete(before, given.Node)
	}
	for _, gone := range before {
		gone.absence = disk.ErrMissing
		gone.stop(disk.ErrMissing)
	}
}

func (s *store) do(ctx context.Context, request disk.Request) (disk.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerWithin, errSilent)
	defer cancel()
	return s.Disk.Do(ctx, request)
}

func (s *store) usable() bool {
	return s.Accepts && s.absence == nil && s.stat.Free > Reserve && time.Since(s.failedAt) > restAfterFailure
}

// untroubled is false for a disk that is used only for want of a better.
func (s *store) untroubled() bool {
	return time.Since(s.slowAt) >= troubleLasts && time.Since(s.failedAt) >= troubleLasts
}

// best returns the least busy store that can be written, or nil. Equals take turns.
func (r *Recorder) best() *store {
	var usable []*store
	for _, s := range r.stores {
		if s.usable() {
			usable = append(usable, s)
		}
	}
	if usable == nil {
		return nil
	}
	return slices.MinFunc(usable, func(a, b *store) int {
		return cmp.Or(order.TrueFirst(a.untroubled(), b.untroubled()), a.files-b.files, a.chosen.Compare(b.chosen))
	})
}

// choose returns the store for a new file, and its disk's id.
func (r *Recorder) choose(pinned *store) (*store, string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := cmp.Or(pinned, r.best())
	if s == nil {
		return nil, ""
	}
	s.files, s.chosen = s.files+1, time.Now()
	return s, s.stat.ID
}

func (r *Recorder) leave(f *openFile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !f.left {
		f.left = true
		f.store.files--
	}
}

func (r *Recorder) isUsable(s *store) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return s.usable()
}

// hasBetterThan reports whether a camera should move from a store.
func (r *Recorder) hasBetterThan(s *store) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	best := r.best()
	return best != nil && cmp.Or(order.TrueFirst(best.untroubled(), s.untroubled()), best.files+1-s.files) < 0
}

// storeOf returns the store that has a disk now, or nil.
func (r *Recorder) storeOf(id string) *store {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.stores {
		if s.stat.ID == id && s.absence == nil {
			return s
		}
	}
	return nil
}

// dump appends to a file on its disk, and syncs it.
func (r *Recorder) dump(f *openFile, data []byte) error {
	s := f.store
	done := make(chan struct{})
	defer close(done)
	defer time.AfterFunc(slowAfter, func() { r.noteSlow(s, done) }).Stop()
	began := time.Now()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	r.mu.Lock()
	failure, failedMeanwhile := s.failure, s.failedAt.After(began)
	r.mu.Unlock()
	if failedMeanwhile {
		return failure
	}
	if _, err := s.do(s.ctx, disk.Request{Op: disk.Append, Disk: f.Disk, Name: f.Name, Offset: f.Size, Data: data}); err != nil {
		r.fail(s, err) // Before the next in line gets its turn.
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s.written += int64(len(data))
	s.stat.Free -= int64(len(data))
	return nil
}

// noteSlow marks a store as slow for as long as a dump goes on.
func (r *Recorder) noteSlow(s *store, done <-chan struct{}) {
	for {
		r.mu.Lock()
		s.slowAt = time.Now()
		r.mu.Unlock()
		select {
		case <-done:
			return
		case <-time.After(time.Second):
		}
	}
}

func (r *Recorder) fail(s *store, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.failure, s.failedAt = err, time.Now()
}

func (r *Recorder) setOpen(name string, open bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open[name] = open; !open {
		delete(r.open, name)
	}
}

func (r *Recorder) isOpen(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open[name]
}
