package ffmpeg

// #include <libavcodec/avcodec.h>
import "C"

import (
	"encoding/binary"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// description is what older and uncompressed codecs learn only from the container.
// It goes at the head of their Format.Extra, before FFmpeg's own extradata.
type description struct {
	Tag                       uint32
	BitsPerPixel, PixelFormat int32
}

// selfDescribing reports whether a codec's stream says all that a decoder needs, so that it has no Extra.
func selfDescribing(name string) bool {
	return isH26x(name) || name == codec.VP8 || name == "vp9"
}

func packExtra(parameters *astiav.CodecParameters) []byte {
	if selfDescribing(parameters.CodecID().Name()) {
		return nil
	}
	context := astiav.AllocCodecContext(nil)
	defer context.Free()
	must(parameters.ToCodecContext(context))
	native := (*C.AVCodecContext)(context.UnsafePointer())
	head, err := binary.Append(nil, binary.LittleEndian,
		description{uint32(native.codec_tag), int32(native.bits_per_coded_sample), native.pix_fmt})
	must(err)
	return append(head, parameters.ExtraData()...)
}

func unpackExtra(extra []byte, context *astiav.CodecContext) {
	var d description
	size, err := binary.Decode(extra, binary.LittleEndian, &d)
	if err != nil {
		return // There is none.
	}
	native := (*C.AVCodecContext)(context.UnsafePointer())
	native.codec_tag, native.bits_per_coded_sample, native.pix_fmt = C.uint(d.Tag), C.int(d.BitsPerPixel), d.PixelFormat
	must(context.SetExtraData(extra[size:]))
}
