package record

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

const (
	// fileLength is when a file ends, at the next key unit.
	fileLength = time.Minute
	// maxStill is the longest step between pictures that is no gap.
	maxStill = 3 * time.Second
	// lateness is the most that a result or a sound comes before or after its picture.
	lateness = 12 * time.Second
	// maxGOP is the most that is kept for starting again on another disk.
	maxGOP = 16 << 20
)

var errNoDisk = errors.New("no disk can be written")

// writer turns one camera's entries into files. A file lies on one disk and starts at a key unit, so it plays alone.
type writer struct {
	recorder *Recorder
	camera   string
	// pinned, if not nil, takes every file.
	pinned *store

	// previous stays open for the results and sound that come late.
	file, previous *openFile
	// gop is what has been written of the current GOP, with which a new file can start in the middle of it.
	gop      []fragment.Entry
	gopBytes int
	// extras are the results and sounds that wait for the file that has their pictures.
	extras    []fragment.Entry
	lastSound time.Duration
	// unfit says why the camera's video cannot be stored. It is for any goroutine.
	unfit atomic.Pointer[error]
}

// write returns the entries that it could not write, to be given again.
func (w *writer) write(entries []fragment.Entry) ([]fragment.Entry, error) {
	pictures := w.setExtrasAside(entries)
	if f := w.file; f != nil && (!f.Sound && w.lastSound >= f.Start || w.pinned == nil && !w.recorder.isUsable(f.store)) {
		w.endFile()
	}
	for len(pictures) > 0 {
		if pictures[0].IsBreak() {
			w.endFile()
			w.gop, pictures = nil, pictures[1:]
			continue
		}
		if w.file == nil {
			var err error
			if pictures, err = w.startFile(pictures); err != nil {
				return pictures, err
			} else if w.file == nil {
				continue
			}
		}
		count := w.fitting(pictures)
		if err := w.append(w.file, pictures[:count]); err != nil {
			w.release(&w.file)
			return pictures, err
		}
		w.remember(pictures[:count])
		if pictures = pictures[count:]; len(pictures) > 0 {
			w.endFile()
		}
	}
	w.writeExtras()
	return nil, nil
}

func (w *writer) setExtrasAside(entries []fragment.Entry) (pictures []fragment.Entry) {
	for _, entry := range entries {
		if entry.Sound != nil {
			w.lastSound, w.extras = entry.Time(), append(w.extras, entry)
		} else if entry.Result != nil {
			w.extras = append(w.extras, fragment.Entry{Result: entry.Result})
		}
		if entry.Picture != nil || entry.IsBreak() {
			pictures = append(pictures, fragment.Entry{Picture: entry.Picture})
		}
	}
	return pictures
}

// startFile returns the pictures for the new file. It drops one that no file can start with.
func (w *writer) startFile(pictures []fragment.Entry) ([]fragment.Entry, error) {
	if !pictures[0].IsKey() && w.gop != nil {
		pictures = slices.Concat(w.gop, pictures)
	}
	if w.gop = nil; !pictures[0].IsKey() {
		return pictures[1:], nil
	}
	key := pictures[0].Picture
	sound := w.lastSound > key.DTS-lateness
	header, err := fragment.Header(key, sound)
	if err != nil {
		w.unfit.Store(new(err))
		return pictures[1:], nil //nolint:nilerr // The status reports it, and the next GOP may do.
	}
	w.unfit.Store(nil)
	w.file, err = w.create(key, header, sound)
	return pictures, err
}

// fitting counts the pictures that belong in the current file.
func (w *writer) fitting(pictures []fragment.Entry) int {
	f := w.file
	move := w.pinned == nil && f.Size > 0 && w.recorder.hasBetterThan(f.store)
	last := f.End
	for i, entry := range pictures {
		switch at := entry.Time(); {
		case entry.IsBreak():
			return i
		case !entry.IsKey() || at == f.Start:
		case move || at-f.Start >= fileLength || at-last > maxStill || fragment.Signature(entry.Picture) != f.signature:
			return i
		}
		last = entry.Time()
	}
	return len(pictures)
}

func (w *writer) remember(pictures []fragment.Entry) {
	for _, entry := range pictures {
		if entry.IsKey() {
			w.gop, w.gopBytes = []fragment.Entry{}, 0
		}
		if w.gopBytes += entry.Size(); w.gop != nil && w.gopBytes <= maxGOP {
			w.gop = append(w.gop, entry)
		} else {
			w.gop = nil
		}
	}
}

func (w *writer) writeExtras() {
	if w.previous != nil && w.file != nil {
		// The sound between one file's last picture and the next one's first goes with the former.
		w.previous.shown.to = max(w.previous.shown.to, min(w.file.Start, w.previous.End+maxStill))
	}
	for _, f := range []**openFile{&w.previous, &w.file} {
		if *f != nil && w.append(*f, nil) != nil {
			w.release(f)
		}
	}
	if w.previous != nil && time.Since(w.previous.written) > lateness {
		w.release(&w.previous)
	}
	if len(w.extras) > 0 {
		latest := w.extras[len(w.extras)-1].Time()
		w.extras = slices.DeleteFunc(w.extras, func(extra fragment.Entry) bool { return (latest - extra.Time()).Abs() > 2*lateness })
	}
}

func (w *writer) endFile() {
	if w.file != nil {
		w.release(&w.previous)
		w.recorder.leave(w.file)
		w.file, w.previous = nil, w.file
	}
}

// release hands a file over to its store's upkeep.
func (w *writer) release(f **openFile) {
	if *f == nil {
		return
	}
	w.recorder.leave(*f)
	w.recorder.setOpen((*f).Name, false)
	signal((*f).store.wake)
	*f = nil
}

// close closes the files. Any later picture starts a new one.
func (w *writer) close() {
	w.release(&w.previous)
	w.release(&w.file)
}

func (w *writer) closeIdle() {
	for _, f := range []**openFile{&w.previous, &w.file} {
		if *f != nil && time.Since((*f).written) > lateness {
			w.release(f)
		}
	}
}

func (w *writer) forget(cut span) {
	for _, f := range []**openFile{&w.previous, &w.file} {
		if *f != nil && (*f).Start < cut.to && (*f).End > cut.from {
			w.release(f)
		}
	}
	if w.extras = slices.DeleteFunc(w.extras, cut.covers); slices.ContainsFunc(w.gop, cut.covers) {
		w.gop = nil
	}
}
