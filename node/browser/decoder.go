//go:build js

package main

import (
	"errors"
	"slices"
	"syscall/js"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/chunk"
)

var errOutOfOrder = errors.New("this browser's decoder dropped a B-frame, or gave it out of order")

// decoder is a [codec.Decoder] on a Decoder of decoder.ts.
type decoder struct {
	decoders, remote js.Value
	format           codec.Format
	// awaited are the units whose frames are still to come, without their data.
	awaited []codec.AccessUnit
	// start is the time of the key unit. Frames from before it may refer to another GOP.
	start time.Duration
}

func newDecoder(decoders js.Value, format codec.Format) *decoder {
	return &decoder{decoders: decoders, format: format}
}

func (d *decoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	first := d.remote.IsUndefined()
	if first {
		d.start, unit.Data = unit.PTS, chunk.StateReordering(d.format.Codec, unit.Data)
		config, err := chunk.Configure(d.format.Codec, unit.Data)
		if err != nil {
			return err
		}
		if d.remote, err = await(d.decoders.Call("open", config.Codec, toJS(config.Description))); err != nil {
			return err
		}
	}
	data := toJS(chunk.Pack(d.format.Codec, unit.Data, first))
	unit.Data = nil
	d.awaited = append(d.awaited, unit)
	return d.deliver(d.remote.Call("decode", data, first, unit.PTS.Microseconds()), receive)
}

func (d *decoder) Flush(receive func(*codec.Frame) error) error {
	if d.remote.IsUndefined() {
		return nil
	}
	return d.deliver(d.remote.Call("flush"), receive)
}

func (d *decoder) Close() {
	if !d.remote.IsUndefined() {
		d.decoders.Call("release", d.remote)
	}
}

// deliver waits for a call, and hands over the pictures that are ready.
func (d *decoder) deliver(call js.Value, receive func(*codec.Frame) error) error {
	if _, err := await(call); err != nil {
		return err
	}
	for picture := d.remote.Call("take"); picture.Truthy(); picture = d.remote.Call("take") {
		unit, err := d.claim(int64(picture.Get("timestamp").Float()))
		if err == nil && !unit.Discard {
			err = receive(d.frame(picture, unit.PTS))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// claim finds the unit that a picture came from, and gives up on those that should have been shown before it.
func (d *decoder) claim(microseconds int64) (codec.AccessUnit, error) {
	i := slices.IndexFunc(d.awaited, func(unit codec.AccessUnit) bool { return unit.PTS.Microseconds() == microseconds })
	if i < 0 {
		return codec.AccessUnit{}, errOutOfOrder
	}
	claimed := d.awaited[i]
	if slices.ContainsFunc(d.awaited[i:], func(unit codec.AccessUnit) bool {
		return !unit.Discard && unit.PTS > d.start && unit.PTS < claimed.PTS
	}) {
		return codec.AccessUnit{}, errOutOfOrder
	}
	d.awaited = slices.DeleteFunc(slices.Delete(d.awaited, i, i+1), func(unit codec.AccessUnit) bool { return unit.PTS < claimed.PTS })
	return claimed, nil
}

// spare holds the buffers of released frames. WebAssembly never gives memory back, so they are always used again.
var spare [][]byte

func (d *decoder) frame(picture js.Value, pts time.Duration) *codec.Frame {
	pixels := picture.Get("pixels")
	var buffer []byte
	if last := len(spare) - 1; last >= 0 {
		buffer, spare = spare[last][:0], spare[:last]
	}
	buffer = slices.Grow(buffer, pixels.Length())[:pixels.Length()]
	js.CopyBytesToGo(buffer, pixels)

	rest := buffer
	plane := func(width, height int) codec.Plane {
		pix := rest[:width*height]
		rest = rest[len(pix):]
		return codec.Plane{Pix: pix, Width: width, Height: height, Stride: width}
	}
	width, height := picture.Get("width").Int(), picture.Get("height").Int()
	return &codec.Frame{
		Y: plane(width, height), U: plane((width+1)/2, (height+1)/2), V: plane((width+1)/2, (height+1)/2),
		FullRange: picture.Get("fullRange").Bool(), Orientation: d.format.Orientation, PTS: pts,
		Free: func() { spare = append(spare, buffer) },
	}
}
