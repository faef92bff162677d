package record

import (
	"cmp"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/sqlite"
)

const (
	checkEvery = time.Second
	// rateMemory smooths the write rate over several GOPs.
	rateMemory = 5 * time.Second
	// tidyBatch is how many files are tidied between two checks. It is more than can be open on one disk.
	tidyBatch = 2000
)

// keep watches a store, and brings its files into line with the index: after a crash, a failed write
// or a deletion, however long the store has been away.
func (r *Recorder) keep(s *store) {
	var entered, reported string
	for measured := time.Now(); s.ctx.Err() == nil; {
		id, name, err := r.check(s, &measured)
		if err == nil && id+name != entered {
			if err = r.index.exec("INSERT OR REPLACE INTO disks VALUES (?, ?, ?)", id, s.Node, name); err == nil {
				entered = id + name
			}
		}
		if err == nil {
			err = r.tidy(s, id)
		}
		if err == nil {
			reported = ""
		} else if s.ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			slog.Warn("a disk of recordings cannot be looked after", "disk", name, "cause", err)
		}
		select {
		case <-s.wake:
		case <-time.After(checkEvery):
		case <-s.ctx.Done():
		}
	}
}

func (r *Recorder) check(s *store, measured *time.Time) (id, name string, err error) {
	stat, err := s.do(s.ctx, disk.Request{Op: disk.Stat})
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		s.stat, err = stat, s.ctx.Err()
	}
	s.absence = err
	if elapsed := time.Since(*measured).Seconds(); elapsed > 0 {
		s.rate += (float64(s.written)/elapsed - s.rate) * (1 - math.Exp(-elapsed/rateMemory.Seconds()))
		s.written, *measured = 0, time.Now()
	}
	return s.stat.ID, s.Name, err
}

func (r *Recorder) tidy(s *store, id string) error {
	// Files that were cut come first, for what is left of them is hidden meanwhile.
	files, err := r.index.files("disk = ? AND state != 'whole' ORDER BY state LIMIT ?", id, tidyBatch)
	began := time.Now()
	for _, f := range files {
		if time.Since(began) > checkEvery || s.ctx.Err() != nil {
			signal(s.wake)
			break
		}
		// One file that fails must not keep the others from going.
		if !r.isOpen(f.Name) {
			err = cmp.Or(err, r.tidyFile(s, f.ID))
		}
	}
	return err
}

// tidyFile reads the file's row again, now that no writer can change it.
func (r *Recorder) tidyFile(s *store, id int64) error {
	files, err := r.index.files("id = ?", id)
	if len(files) == 0 {
		return err
	}
	f := files[0]
	if f.State == cut {
		if err := r.salvage(s, f); err != nil {
			return err
		}
	}
	if f.State == cut || f.State == doomed {
		f.Size = 0
	}
	if _, err := s.do(s.ctx, disk.Request{Op: disk.Trim, Disk: f.Disk, Name: f.Name, Offset: f.Size}); err != nil {
		return err
	}
	if f.Size == 0 {
		return r.index.exec("DELETE FROM files WHERE id = ?", id)
	}
	return r.index.exec("UPDATE files SET state = 'whole' WHERE id = ? AND state = 'loose'", id)
}

// salvage copies what was not deleted of a file into new ones beside it.
func (r *Recorder) salvage(s *store, f file) error {
	r.erasing.Lock()
	defer r.erasing.Unlock()
	cuts, err := sqlite.Query(r.index.db, func(c *span) []any { return []any{&c.from, &c.to} }, "SELECT since, until FROM cuts WHERE file = ?", f.ID)
	if len(cuts) == 0 {
		return err // A later deletion has taken all of it.
	}
	w := writer{recorder: r, camera: f.Camera, pinned: s}
	defer w.close()
	if f.Sound {
		w.lastSound = f.End
	}
	var batch bucket
	flush := func() error {
		for _, cut := range cuts {
			batch.entries = without(batch.entries, cut)
		}
		_, err := w.write(batch.entries)
		batch = bucket{}
		return err
	}
	err = readFile(s.ctx, s, f, 0, func(entry fragment.Entry) error {
		batch.entries = append(batch.entries, entry)
		if batch.Bytes += entry.Size(); batch.Bytes < BucketSize {
			return nil
		}
		return flush()
	})
	if err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, disk.ErrNoFile) {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	return r.index.exec("UPDATE files SET state = 'doomed' WHERE id = ?", f.ID)
}
