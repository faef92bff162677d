package record

import (
	"cmp"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
)

// file is the index's row for one file.
type file struct {
	ID           int64
	Camera, Disk string
	Name         string
	State        fileState
	// Start and End are the decoding times of its pictures.
	Start, End time.Duration
	// Size counts the bytes that are known to be on the disk.
	Size int64
	contents
}

// contents is stored as CBOR.
type contents struct {
	Codec        string `cbor:"codec"`
	Mirror       bool   `cbor:"mirror,omitempty"`
	QuarterTurns int    `cbor:"quarter_turns,omitempty"`
	Sound        bool   `cbor:"sound,omitempty"`
	// Keys are a second or more apart.
	Keys []fragment.Key `cbor:"keys"`
	// Faces has the most in one picture for each second, or [NotAnalysed].
	Faces []int `cbor:"faces"`
}

// NotAnalysed stands in for a count of faces.
const NotAnalysed = -1

func (c contents) format() codec.Format {
	return codec.Format{Codec: c.Codec, Orientation: codec.Orientation{Mirror: c.Mirror, QuarterTurns: c.QuarterTurns}}
}

func (f *file) second(at time.Duration) int { return int(max(at-f.Start, 0) / time.Second) }

func (f *file) analysed(at time.Duration) bool {
	return f.second(at) < len(f.Faces) && f.Faces[f.second(at)] != NotAnalysed
}

// openFile is a file that a writer holds. After a failure it is of no more use.
type openFile struct {
	file
	store     *store
	signature string
	// header is nil once it has been written.
	header []byte
	muxer  fragment.Muxer
	// shown spans the presentation times of its pictures.
	shown span
	// written is when it last got a picture.
	written time.Time
	// left says that it no longer counts toward its store's load.
	left bool
}

// create enters a file in the index before it exists, so that no disk has one that the index lacks.
func (w *writer) create(key *codec.AccessUnit, header []byte, sound bool) (*openFile, error) {
	r, orientation := w.recorder, key.Format.Orientation
	f := &openFile{
		file: file{
			Camera: w.camera, Name: fileName(w.camera, epoch.Add(key.DTS)), Start: key.DTS, End: key.DTS,
			contents: contents{Codec: key.Format.Codec, Mirror: orientation.Mirror, QuarterTurns: orientation.QuarterTurns, Sound: sound},
		},
		signature: fragment.Signature(key), header: header, shown: span{key.PTS, key.PTS},
		muxer: fragment.Muxer{Codec: key.Format.Codec, Start: key.DTS},
	}
	if f.store, f.Disk = r.choose(w.pinned); f.store == nil {
		return nil, errNoDisk
	}
	r.setOpen(f.Name, true)
	if err := r.index.insert(&f.file); err != nil {
		r.fail(f.store, err)
		w.release(&f)
		return nil, err
	}
	return f, nil
}

// fileName is good on any file system. Its last part keeps cameras with like names, and appliances, apart.
func fileName(camera string, start time.Time) string {
	const longest, unique = 48, 8
	folder := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, camera))
	return path.Join(string(folder[:min(len(folder), longest)]), start.Format("2006-01-02/15-04-05Z-")+strings.ToLower(rand.Text()[:unique])+".mp4")
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// append writes pictures, with the extras that belong in the file, and then tells the index.
func (w *writer) append(f *openFile, pictures []fragment.Entry) error {
	for _, entry := range pictures {
		f.shown.to, f.written = max(f.shown.to, entry.Picture.PTS+1), time.Now()
	}
	entries := slices.Clone(pictures)
	for _, extra := range w.extras {
		if f.owns(extra) {
			entries = append(entries, extra)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	slices.SortStableFunc(entries, func(a, b fragment.Entry) int { return cmp.Compare(a.Time(), b.Time()) })

	size := len(f.header)
	for _, entry := range entries {
		size += entry.Size()
	}
	out := buffers.Get().(*[]byte)
	var keys []fragment.Key
	*out, keys = f.muxer.Append(append(slices.Grow((*out)[:0], size), f.header...), entries)
	err := w.recorder.dump(f, *out)
	owner := *f // What it owns grows with it.
	if err == nil {
		f.note(entries, keys, len(*out))
		buffers.Put(out) // Not after a failure, when the disk may still be reading it.
		err = w.recorder.index.update(&f.file)
	}
	if err != nil {
		w.recorder.fail(f.store, err)
		return err
	}
	w.extras = slices.DeleteFunc(w.extras, owner.owns)
	return nil
}

func (f *openFile) owns(extra fragment.Entry) bool {
	if extra.Sound != nil {
		return f.Sound && span{f.Start, max(f.End, f.shown.to)}.holds(extra.Time())
	}
	return f.shown.holds(extra.Time())
}

func (f *openFile) note(entries []fragment.Entry, keys []fragment.Key, size int) {
	for _, key := range keys {
		if key.Offset += f.Size; len(f.Keys) == 0 || key.Time-f.Keys[len(f.Keys)-1].Time >= time.Second {
			f.Keys = append(f.Keys, key)
		}
	}
	for _, entry := range entries {
		if entry.Result == nil {
			continue
		}
		second := f.second(entry.Result.PTS)
		for len(f.Faces) <= second {
			f.Faces = append(f.Faces, NotAnalysed)
		}
		f.Faces[second] = max(f.Faces[second], len(entry.Result.Faces))
	}
	f.header, f.Size, f.End = nil, f.Size+int64(size), max(f.End, f.muxer.End)
}
