package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/disk"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// soundLag is how far a file's sound may lie behind its pictures.
const soundLag = 3 * dumpEvery

var (
	errAway    = errors.New("its disk is out of reach")
	errDamaged = errors.New("it is damaged")
	errEnough  = errors.New("the end of the range")
)

// source gives entries in the order of their times, each picture with its result, until emit fails.
type source func(ctx context.Context, emit func(fragment.Entry) error) error

// read starts at the key unit before the span, with the pictures up to it marked Discard. unreadable is
// given the error of a file that cannot be read, and returns nil to go on with the next.
func (r *Recorder) read(camera string, s span, unreadable func(error) error) source {
	return func(ctx context.Context, emit func(fragment.Entry) error) error {
		joint := joint{span: s, emit: emit}
		for f := (file{Camera: camera, End: s.from, ID: math.MaxInt64}); ctx.Err() == nil; {
			next, err := r.index.following(f, s.to)
			if len(next) == 0 {
				return err
			}
			f, err = next[0], errAway
			if store := r.storeOf(f.Disk); store != nil {
				err = readFile(ctx, store, f, max(s.from, joint.picture), joint.add)
			}
			switch {
			case errors.Is(err, errEnough):
				return nil
			case joint.failure != nil:
				return joint.failure
			case errors.Is(err, disk.ErrNoFile) && !r.isOpen(f.Name):
				// Somebody has removed it by hand. One that is being copied is left to that.
				err = cmp.Or(r.index.exec("UPDATE files SET state = 'doomed' WHERE id = ? AND state != 'cut'", f.ID), err)
			}
			if err != nil {
				if err = unreadable(fmt.Errorf("the recording from %s cannot be read: %w", epoch.Add(f.Start).Format(time.RFC3339), err)); err != nil {
					return err
				}
			}
		}
		return context.Cause(ctx)
	}
}

// joint makes one stream of files, which overlap where a GOP was written again on another disk.
type joint struct {
	span
	emit    func(fragment.Entry) error
	failure error
	// reading is the GOP that is being read, and playing the last that was begun.
	reading, playing gopName
	// The latest times that were emitted.
	picture, sound time.Duration
}

// gopName has the key unit's size too, since a blurred GOP may start at the same time as a clear one.
type gopName struct {
	start time.Duration
	size  int
}

func (j *joint) add(entry fragment.Entry) error {
	at := entry.Time()
	if entry.IsKey() {
		if j.reading = (gopName{at, len(entry.Picture.Data)}); at > j.picture {
			j.playing = j.reading
		}
	}
	switch {
	case entry.Sound != nil && at > j.sound && at < j.to:
		j.sound = at
	case entry.Sound != nil || at <= j.picture || j.reading != j.playing:
		return nil
	case at >= j.to:
		return errEnough
	default:
		j.picture, entry.Picture.Discard = at, entry.Picture.PTS < j.from
	}
	j.failure = j.emit(entry)
	return j.failure
}

// readFile is a [source] of one file, from the last key unit that is no later than from.
func readFile(ctx context.Context, s *store, f file, from time.Duration, emit func(fragment.Entry) error) error {
	data := &fileReader{ctx: ctx, store: s, file: f}
	for _, key := range f.Keys {
		if f.Start+key.Time <= from {
			data.offset = key.Offset
		}
	}
	for sorter := (sorter{file: &f, results: map[time.Duration]*video.Result{}}); ; {
		entries, err := fragment.Read(data, f.format(), f.Start)
		sorter.add(entries)
		if err := sorter.release(err != nil, emit); err != nil {
			return err
		}
		switch {
		case data.failure != nil:
			return data.failure
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
}

// sorter holds pictures back until the sound and results that were written after them have been read.
type sorter struct {
	file             *file
	queue            []fragment.Entry
	results          map[time.Duration]*video.Result
	newest, answered time.Duration
}

func (s *sorter) add(entries []fragment.Entry) {
	for _, entry := range entries {
		at := entry.Time()
		if entry.Result != nil {
			s.results[at], s.answered = entry.Result, max(s.answered, at)
			continue
		}
		place := len(s.queue)
		for place > 0 && s.queue[place-1].Time() > at {
			place--
		}
		s.queue, s.newest = slices.Insert(s.queue, place, entry), max(s.newest, at)
	}
}

func (s *sorter) release(all bool, emit func(fragment.Entry) error) error {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		entry, wait := s.queue[0], soundLag
		if entry.Picture != nil {
			if pts := entry.Picture.PTS; pts > s.answered && s.file.analysed(pts) {
				wait = lateness
			}
			entry.Result = s.results[entry.Picture.PTS]
		}
		if !all && s.newest-entry.Time() < wait {
			return nil
		}
		if entry.Result != nil {
			delete(s.results, entry.Result.PTS)
		}
		if err := emit(entry); err != nil {
			return err
		}
	}
	return nil
}

// fileReader reads the bytes that the index vouches for.
type fileReader struct {
	ctx     context.Context
	store   *store
	file    file
	offset  int64
	unread  []byte
	failure error
}

func (r *fileReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		length := int(min(r.file.Size-r.offset, disk.Piece))
		if length <= 0 {
			return 0, io.EOF
		}
		var reply disk.Reply
		reply, r.failure = r.store.do(r.ctx, disk.Request{Op: disk.Read, Disk: r.file.Disk, Name: r.file.Name, Offset: r.offset, Length: length})
		if len(reply.Data) == 0 {
			return 0, cmp.Or(r.failure, io.ErrUnexpectedEOF)
		}
		r.unread, r.offset = reply.Data, r.offset+int64(len(reply.Data))
	}
	count := copy(into, r.unread)
	r.unread = r.unread[count:]
	return count, nil
}
