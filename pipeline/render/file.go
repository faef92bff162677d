package render

import (
	"fmt"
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
	// next has been read and waits for results, unless end says why there is none.
	next codec.AccessUnit
	end  error
	// The latest times that have had a result, and that have been rendered.
	analysed, rendered time.Duration
}

// NewFile takes a source of its own, that gives the same units as the one that is analysed.
func NewFile(source video.Source, renderer *Renderer) *File {
	f := &File{source: source, renderer: renderer, analysed: math.MinInt64, rendered: math.MinInt64}
	f.next, f.end = source.Read()
	return f
}

// Add takes the next result.
func (f *File) Add(result video.Result) error {
	f.history.Add(result)
	f.analysed = result.PTS
	return f.renderUntil(result.PTS - HoldBefore)
}

// Finish renders the rest, after the last result. A file that is cut short is rendered as far as it was analysed.
func (f *File) Finish() error {
	if err := f.renderUntil(math.MaxInt64); err != nil {
		return err
	}
	if f.rendered < f.analysed {
		return fmt.Errorf("the file was analysed, but could not all be read again: %w", f.end)
	}
	return f.renderer.Flush()
}

func (f *File) renderUntil(limit time.Duration) error {
	for ; f.end == nil && f.next.PTS <= limit; f.next, f.end = f.source.Read() {
		if err := f.renderer.Add(Input{f.next, f.history.Marks(f.next.PTS)}); err != nil {
			return err
		}
		f.rendered = max(f.rendered, f.next.PTS)
	}
	return nil
}
