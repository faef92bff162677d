package video

import (
	"math"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// decoding is the Decoder at work on one GOP.
type decoding struct {
	newDecoder func(codec.Format) (codec.Decoder, error)
	decoder    codec.Decoder
	attempt    *attempt
	latest     time.Duration
}

func (d *decoding) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	unit, err := pipeline.Decode[unitTuple](tuple)
	if err != nil {
		return err
	}
	if d.decoder == nil {
		if unit.Attempt == nil || unit.Unit.Format == nil {
			return errNoAttempt
		}
		decoder, err := d.newDecoder(*unit.Unit.Format)
		if err != nil {
			return err
		}
		d.decoder, d.attempt, d.latest = decoder, unit.Attempt, math.MinInt64
	}
	return d.decoder.Decode(unit.Unit, d.emitTo(out))
}

func (d *decoding) End(out *pipeline.Output) error { return d.decoder.Flush(d.emitTo(out)) }

func (d *decoding) emitTo(out *pipeline.Output) func(*codec.Frame) error {
	return func(frame *codec.Frame) error {
		// The Collector tells a GOP's frames apart by their times, which a bad file may repeat.
		d.latest = max(frame.PTS, d.latest+1)
		frame.PTS = d.latest
		out.Emit(frameTuple{frame, d.attempt})
		return nil
	}
}

func (d *decoding) Close() {
	if d.decoder != nil {
		d.decoder.Close()
	}
}
