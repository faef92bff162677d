package ffmpeg

// #include <libavutil/frame.h>
import "C"

import (
	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// viewingDecoder takes none of the short cuts that analysis can afford.
type viewingDecoder struct{ *decoder }

// NewViewingDecoder is [NewDecoder] for pictures that people will see: they are exact, and have their Look.
func NewViewingDecoder(format codec.Format) (codec.Decoder, error) {
	d, err := openDecoder(format)
	if err != nil {
		return nil, err
	}
	return viewingDecoder{d}, nil
}

func (d viewingDecoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	return d.decode(unit, d.withLook(receive))
}

func (d viewingDecoder) Flush(receive func(*codec.Frame) error) error {
	return d.flush(d.withLook(receive))
}

func (d viewingDecoder) withLook(receive func(*codec.Frame) error) func(*astiav.Frame) error {
	return func(frame *astiav.Frame) error {
		look := lookOf((*C.AVFrame)(frame.UnsafePointer()))
		return d.viewing(func(view *codec.Frame) error {
			view.Look = look
			return receive(view)
		})(frame)
	}
}

func lookOf(frame *C.AVFrame) codec.Look {
	look := codec.Look{Primaries: int(frame.color_primaries), Transfer: int(frame.color_trc), Matrix: int(frame.colorspace)}
	if aspect := frame.sample_aspect_ratio; aspect.num > 0 && aspect.den > 0 {
		look.PixelAspect = [2]int{int(aspect.num), int(aspect.den)}
	}
	return look
}
