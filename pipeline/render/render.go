// Package render burns results into video: it decodes a camera's pictures, blurs or marks the faces,
// and encodes them again. Whatever is missing or makes no sense is blurred, never shown.
package render

import (
	"errors"
	"maps"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Style is what is done to faces.
type Style int

// The styles. One that is unknown blurs.
const (
	// Blur hides faces, and the whole of a picture that has no result.
	Blur Style = iota
	// Boxes draws a box round each face.
	Boxes
	// Plain leaves faces alone, for a viewer who needs only another codec or size.
	Plain
)

// Area is x, y, width and height as shares of the upright picture.
type Area [4]float32

// Validate says what is wrong with the area, if anything.
func (a Area) Validate() error {
	const edge = 1.001 // Shares that were rounded may add up to a little over the whole.
	if a[0] >= 0 && a[1] >= 0 && a[2] > 0 && a[3] > 0 && a[0]+a[2] <= edge && a[1]+a[3] <= edge {
		return nil
	}
	return errors.New("an area must lie within the picture: give its x, y, width and height as shares from 0 to 1")
}

// Options say what to render.
type Options struct {
	Style Style
	// Areas are blurred in every style.
	Areas []Area
	codec.Encoding
}

// Input is a picture with what is known of it. A unit marked Discard is decoded and not shown,
// which lets rendering start in the middle of a GOP.
type Input struct {
	Unit  codec.AccessUnit
	Marks Marks
}

// Renderer renders one stream. It belongs to one goroutine.
type Renderer struct {
	options    Options
	newDecoder func(codec.Format) (codec.Decoder, error)
	encoder    codec.Encoder
	deliver    func(codec.AccessUnit) error

	decoder codec.Decoder
	// marks are those of the pictures that the decoder holds.
	marks   map[time.Duration]Marks
	canvas  codec.Frame
	painter painter
}

// New returns a Renderer, which takes over the encoder.
func New(
	options Options, newDecoder func(codec.Format) (codec.Decoder, error), encoder codec.Encoder, deliver func(codec.AccessUnit) error,
) *Renderer {
	return &Renderer{options: options, newDecoder: newDecoder, encoder: encoder, deliver: deliver, marks: map[time.Duration]Marks{}}
}

// Add takes the next picture in decoding order. Those before the first key unit are ignored.
func (r *Renderer) Add(input Input) error {
	if input.Unit.Key && input.Unit.Format != nil {
		// Analysis too gives each GOP a fresh decoder. One that lived on would patch up a damaged
		// GOP with earlier pictures, whose faces the results know nothing of.
		if err := r.endGOP(); err != nil {
			return err
		}
		decoder, err := r.newDecoder(*input.Unit.Format)
		if err != nil {
			return err
		}
		r.decoder = decoder
	}
	if r.decoder == nil {
		return nil
	}
	if !input.Unit.Discard {
		r.marks[input.Unit.PTS] = input.Marks
	}
	return r.decoder.Decode(input.Unit, r.show)
}

// Flush delivers the pictures still held after the last.
func (r *Renderer) Flush() error {
	if err := r.endGOP(); err != nil {
		return err
	}
	return r.encoder.Flush(r.deliver)
}

// Close releases the decoder and the encoder.
func (r *Renderer) Close() {
	if r.decoder != nil {
		r.decoder.Close()
	}
	r.encoder.Close()
}

func (r *Renderer) endGOP() error {
	decoder := r.decoder
	if decoder == nil {
		return nil
	}
	r.decoder = nil
	defer decoder.Close()
	defer clear(r.marks)
	return decoder.Flush(r.show)
}

func (r *Renderer) show(frame *codec.Frame) error {
	frame.CopyUpright(&r.canvas)
	frame.Release()
	pts := r.canvas.PTS
	r.painter.paint(&r.canvas, r.marks[pts], r.options)
	maps.DeleteFunc(r.marks, func(held time.Duration, _ Marks) bool { return held <= pts })
	return r.encoder.Encode(&r.canvas, r.deliver)
}
