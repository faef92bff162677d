package ffmpeg

import (
	"fmt"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// maxReadAhead bounds the pictures held back for one whose turn to be shown never seems to come.
const maxReadAhead = 256

// File reads the access units of a video file or photo. It belongs to one goroutine.
type File struct {
	container *container
	inspector inspector
	format    *codec.Format
	timer     timer
	// ahead holds pictures read but not yet returned, in decoding order.
	ahead      []*picture
	firstField *picture
	started    bool
	// end is why there are no more packets.
	end error
}

// Open opens the first video stream of a file, or of standard input if path is "-". The path is
// never taken for a URL, and nothing but that one file is read, so playlists are refused.
func Open(path string) (*File, error) {
	c, err := openContainer(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	inspector, err := newInspector(c.video.CodecParameters())
	if err != nil {
		c.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{container: c, inspector: inspector, format: c.format()}, nil
}

// Read returns the next unit in decoding order; the first is always a key unit. After the last it
// returns io.EOF, or a *TruncatedError if the file is seen to be cut short.
func (f *File) Read() (codec.AccessUnit, error) {
	for f.end == nil && (len(f.ahead) < 2 || !f.ahead[0].placed) {
		f.readAhead()
	}
	if len(f.ahead) == 0 {
		return codec.AccessUnit{}, f.end
	}
	unit := f.ahead[0].AccessUnit
	unit.DTS = decodingTime(f.ahead)
	unit.Key = !f.started || unit.Key && !leansBack(f.ahead[1:])
	if unit.Key {
		unit.Format = f.format
	}
	f.started = true
	f.ahead[0], f.ahead = nil, f.ahead[1:]
	return unit, nil
}

// leansBack reports whether any of the pictures that lead a keyframe needs the GOP before it.
func leansBack(following []*picture) bool {
	for _, p := range following {
		if !p.leading || p.dependent {
			return p.dependent
		}
	}
	return false
}

func (f *File) readAhead() {
	packet, err := f.container.read()
	if err != nil {
		f.end = err
		f.queue(f.firstField)
		f.timer.flush()
		return
	}
	p, first := f.inspector.inspect(packet), f.firstField
	f.firstField = nil
	switch {
	case p == nil || !p.field:
		f.queue(first)
		f.queue(p)
	case first == nil || p.Key:
		f.queue(first)
		f.firstField = p
	default: // Two fields make one frame, and so one unit.
		first.Data = append(first.Data, p.Data...)
		first.length += p.length
		f.queue(first)
	}
}

func (f *File) queue(p *picture) {
	if p == nil {
		return
	}
	f.ahead = append(f.ahead, p)
	f.timer.add(p)
	if len(f.ahead) > maxReadAhead {
		f.timer.flush()
	}
}

// Duration is the length that the file states, or zero if it states none.
func (f *File) Duration() time.Duration { return f.container.duration() }

// Close releases the file. Units already read stay valid.
func (f *File) Close() {
	f.inspector.close()
	f.container.close()
}
