package render

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// File renders a file while it is analysed, just far enough behind the results to hold masks early.
type File struct {
	source   video.Source
	renderer *Renderer
	history  History
	// next has been read, and waits for results.
	next *codec.AccessUnit
}

// NewFile takes a source of its own, that gives the same units as the one that is analysed.
func NewFile(source video.Source, renderer *Renderer) *File {
	return &File{source: source, renderer: renderer}
}

// Add takes the next result.
func (f *File) Add(result video.Result) error {
	f.history.Add(result)
	return f.renderUntil(result.PTS - HoldBefore)
}

// Finish renders the rest, after the last result.
func (f *File) Finish() error {
	if err := f.renderUntil(math.MaxInt64); err != nil {
		return err
	}
	return f.renderer.Flush()
}

func (f *File) renderUntil(limit time.Duration) error {
	for {
		if f.next == nil {
			unit, err := f.source.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			f.next = &unit
		}
		unit := *f.next
		if unit.PTS > limit {
			return nil
		}
		f.next = nil
		if err := f.renderer.Add(Input{unit, f.history.Marks(unit.PTS)}); err != nil {
			return err
		}
	}
}
