package record

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/fragment"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// Refusals to play or export a range.
var (
	ErrEmpty = errors.New("nothing was recorded in that range")
	ErrAway  = errors.New("part of that range is on a disk that is out of reach")
)

// Export says what to make of a range.
type Export struct {
	Range
	// Style is render.Plain for the camera's own bits, from the key unit before the range.
	Style render.Style
	// Areas are blurred with the faces.
	Areas   []render.Area
	Render  Renderer
	Analyze Analyzer
}

// Export checks a range, and returns what writes it as one fragmented MP4 without its gaps.
func (r *Recorder) Export(export Export) (write func(context.Context, io.Writer) error, err error) {
	files, err := r.index.within(export.Camera, export.span())
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, ErrEmpty
	case slices.ContainsFunc(files, func(f file) bool { return r.storeOf(f.Disk) == nil }):
		return nil, ErrAway
	}
	// It ends at what has been recorded by now, or it might never.
	s := export.span()
	s.to = min(s.to, files[len(files)-1].End)
	entries := r.read(export.Camera, s, func(err error) error { return err }).gapless()

	options := render.Options{Style: export.Style, Encoding: codec.Encoding{File: true}}
	// One track cannot change its codec or its orientation.
	mixed := slices.ContainsFunc(files, func(f file) bool {
		return f.Codec != files[0].Codec || f.format().Orientation != files[0].format().Orientation
	})
	switch {
	case export.Style == render.Plain && !mixed:
	case export.Style == render.Plain, export.Style == render.Boxes:
		entries = entries.rendered(export.Render, options, storedMarks)
	default:
		history := new(render.History)
		options.Areas = export.Areas
		entries = entries.analysed(export.Analyze, history).rendered(export.Render, options, func(entry fragment.Entry) render.Marks {
			return history.Marks(entry.Picture.PTS)
		})
	}
	sound := slices.ContainsFunc(files, func(f file) bool { return f.Sound })
	return func(ctx context.Context, out io.Writer) error {
		mp4 := exportFile{out: out, sound: sound}
		if err := entries(ctx, mp4.add); err != nil {
			return err
		}
		return mp4.flush()
	}, nil
}

// exportFile writes entries a second at a time. It takes no results.
type exportFile struct {
	out    io.Writer
	sound  bool
	muxer  *fragment.Muxer
	buffer []byte
	batch  []fragment.Entry
}

func (e *exportFile) add(entry fragment.Entry) error {
	if e.muxer == nil {
		if !entry.IsKey() {
			return nil
		}
		header, err := fragment.Header(entry.Picture, e.sound)
		if err != nil {
			return err
		}
		e.buffer = header
		e.muxer = &fragment.Muxer{Codec: entry.Picture.Format.Codec, Start: entry.Time()}
	}
	entry.Result = nil
	if e.batch = append(e.batch, entry); entry.Time()-e.batch[0].Time() < time.Second {
		return nil
	}
	return e.flush()
}

func (e *exportFile) flush() error {
	if e.muxer == nil {
		return ErrEmpty
	}
	e.buffer, _ = e.muxer.Append(e.buffer, e.batch)
	_, err := e.out.Write(e.buffer)
	e.batch, e.buffer = nil, e.buffer[:0]
	return err
}
