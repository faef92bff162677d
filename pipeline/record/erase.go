package record

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/internal/wait"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

// deleteWithin is how long [Recorder.Delete] waits for the disks.
const deleteWithin = 5 * time.Second

// Retention says when recordings go by themselves, oldest first and a file at a time. Zero sets no limit.
type Retention struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// SetRetention takes effect at once, and outlasts a restart.
func (r *Recorder) SetRetention(retention Retention) error {
	r.erasing.Lock()
	defer r.erasing.Unlock()
	if err := r.index.exec("UPDATE retention SET max_age = ?, max_bytes = ?", retention.MaxAge, retention.MaxBytes); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.retention = retention
	return nil
}

func (r *Recorder) keepRetention() {
	for reported := false; wait.For(r.ctx, checkEvery); {
		err := errors.Join(r.expire(), r.takeStock())
		if err != nil && !reported {
			slog.Error("old recordings cannot be deleted", "error", err)
		}
		reported = err != nil
	}
}

func (r *Recorder) expire() error {
	r.mu.Lock()
	retention := r.retention
	r.mu.Unlock()
	var byAge, bySize error
	if retention.MaxAge > 0 {
		byAge = r.index.exec("UPDATE files SET state = 'doomed' WHERE state = 'whole' AND until < ?", sinceEpoch(time.Now())-retention.MaxAge)
	}
	if retention.MaxBytes > 0 {
		// The oldest go, until the excess has. What is doomed already counts as gone.
		bySize = r.index.exec(`UPDATE files SET state = 'doomed' WHERE id IN (
			SELECT id FROM (
				SELECT id, sum(size) OVER (ORDER BY until, id) - size AS older
				FROM (SELECT id, until, size FROM files WHERE state = 'whole' ORDER BY until LIMIT ?2))
			WHERE older < (SELECT total(bytes) FROM totals) - ?1
				- (SELECT total(size) FROM files WHERE state != 'whole' AND state = 'doomed'))`, retention.MaxBytes, tidyBatch)
	}
	return errors.Join(byAge, bySize)
}

// Delete deletes a range of one camera, or of all if it names none. The range cannot be played from then on,
// and leaves each disk as soon as that is within reach. The video up to the next key unit goes with it.
// Delete waits a few seconds for the disks, and returns how many files they have yet to remove.
func (r *Recorder) Delete(ctx context.Context, what Range) (pending int, err error) {
	if err := r.condemn(what.Camera, what.span()); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, deleteWithin)
	defer cancel()
	for {
		if err := r.takeStock(); err != nil {
			return 0, err
		}
		pending, withinReach := r.prodStores()
		if withinReach == 0 || !wait.For(ctx, 50*time.Millisecond) {
			return pending, nil
		}
	}
}

func (r *Recorder) prodStores() (pending, withinReach int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.stock.disks {
		pending += held.deletions
	}
	for _, s := range r.stores {
		if deletions := r.stock.disk(s.stat.ID).deletions; deletions > 0 && s.absence == nil {
			withinReach += deletions
			signal(s.wake)
		}
	}
	return pending, withinReach
}

func (r *Recorder) condemn(camera string, s span) error {
	r.erasing.Lock()
	defer r.erasing.Unlock()
	for _, track := range r.tracksOf(camera) {
		track.dumping.Lock()
		defer track.dumping.Unlock()
		track.forget(s)
	}
	const overlap = " WHERE ?1 IN ('', camera) AND until > ?2 AND since < ?3 AND state != 'doomed'"
	const inside = overlap + " AND since >= ?2 AND until <= ?3"
	return r.index.change([]string{
		"DELETE FROM cuts WHERE file IN (SELECT id FROM files" + inside + ")",
		"UPDATE files SET state = 'doomed'" + inside,
		"INSERT INTO cuts SELECT id, ?2, ?3 FROM files" + overlap,
		"UPDATE files SET state = 'cut'" + overlap,
	}, camera, s.from, s.to)
}

// Refusals of [Recorder.Forget].
var (
	ErrUnknownDisk = errors.New("there is no such disk")
	ErrWithinReach = errors.New("the disk is within reach, so delete its recordings instead")
)

// Forget drops all that is known of a disk that will not come back. Its files stay as they are.
func (r *Recorder) Forget(id string) error {
	r.mu.Lock()
	known := r.stock.disk(id).id != ""
	r.mu.Unlock()
	if r.storeOf(id) != nil {
		return ErrWithinReach
	} else if !known {
		return ErrUnknownDisk
	}
	err := r.index.change([]string{"DELETE FROM files WHERE disk = ?1", "DELETE FROM disks WHERE id = ?1"}, id)
	return errors.Join(err, r.takeStock())
}

func (s span) covers(entry fragment.Entry) bool {
	return !entry.IsBreak() && s.holds(entry.Time()) || entry.Picture != nil && s.holds(entry.Picture.PTS)
}

// without removes a span's entries in place. A break stands in for its pictures.
func without(entries []fragment.Entry, cut span) []fragment.Entry {
	for i, entry := range entries {
		if entry.Picture != nil && cut.covers(entry) {
			entries[i] = fragment.Entry{}
		}
	}
	return slices.DeleteFunc(entries, cut.covers)
}
