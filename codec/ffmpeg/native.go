package ffmpeg

// This file, binder.go, buffers.go, extra.go and heap_linux.go reach what go-astiav does not expose.

/*
#cgo pkg-config: libavcodec libavutil
#include <stdlib.h>
#include <libavcodec/avcodec.h>

static void parse(AVCodecParserContext *parser, AVCodecContext *context, const uint8_t *data, int size) {
	uint8_t *out;
	int out_size;
	av_parser_parse2(parser, context, &out, &out_size, data, size, AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
}
*/
import "C"

import (
	"math"
	"unsafe"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// padding is how far FFmpeg may read past the end of compressed data.
const padding = C.AV_INPUT_BUFFER_PADDING_SIZE

// plane views one plane of a frame without copying it.
func plane(frame *astiav.Frame, index, width, height int) codec.Plane {
	native := (*C.AVFrame)(frame.UnsafePointer())
	stride := int(native.linesize[index])
	pix := unsafe.Slice((*byte)(native.data[index]), stride*(height-1)+width)
	return codec.Plane{Pix: pix, Width: width, Height: height, Stride: stride}
}

// displayMatrix returns the matrix that a decoder found in the picture itself, such as a photo's EXIF.
func displayMatrix(frame *astiav.Frame) (*astiav.DisplayMatrix, bool) {
	side := C.av_frame_get_side_data((*C.AVFrame)(frame.UnsafePointer()), C.AV_FRAME_DATA_DISPLAYMATRIX)
	if side == nil {
		return nil, false
	}
	matrix := *(*astiav.DisplayMatrix)(unsafe.Pointer(side.data))
	return &matrix, true
}

// sendUnit gives the decoder one unit, in a packet that has the padding.
func sendUnit(context *astiav.CodecContext, unit codec.AccessUnit) error {
	packet := C.av_packet_alloc()
	defer C.av_packet_free(&packet)
	if status := C.av_new_packet(packet, C.int(len(unit.Data))); status < 0 {
		return astiav.Error(status)
	}
	copy(unsafe.Slice((*byte)(packet.data), len(unit.Data)), unit.Data)
	packet.pts = C.int64_t(unit.PTS)
	if unit.Key {
		packet.flags |= C.AV_PKT_FLAG_KEY
	}
	if unit.Discard {
		packet.flags |= C.AV_PKT_FLAG_DISCARD
	}
	if status := C.avcodec_send_packet((*C.AVCodecContext)(context.UnsafePointer()), packet); status < 0 {
		return astiav.Error(status)
	}
	return nil
}

// skipLoopFilter leaves out deblocking: for all pictures, or only for those that no other refers to.
func skipLoopFilter(context *astiav.CodecContext, all bool) {
	native := (*C.AVCodecContext)(context.UnsafePointer())
	native.skip_loop_filter = C.AVDISCARD_NONREF
	if all {
		native.skip_loop_filter = C.AVDISCARD_ALL
	}
}

// flushBuffers readies a decoder that has reached the end of a stream for another.
func flushBuffers(context *astiav.CodecContext) {
	C.avcodec_flush_buffers((*C.AVCodecContext)(context.UnsafePointer()))
}

// onDevice reports whether a frame's pixels are in an accelerator's memory.
func onDevice(frame *astiav.Frame) bool {
	return (*C.AVFrame)(frame.UnsafePointer()).hw_frames_ctx != nil
}

// intraOnly reports whether every picture of a codec stands alone.
func intraOnly(id astiav.CodecID) bool {
	descriptor := C.avcodec_descriptor_get(C.enum_AVCodecID(id))
	return descriptor != nil && descriptor.props&C.AV_CODEC_PROP_INTRA_ONLY != 0
}

// decoderFor finds the preferred decoder of a codec, whose name may differ from the codec's: av1 has libdav1d.
func decoderFor(name string) *astiav.Codec {
	nativeName := C.CString(name)
	defer C.free(unsafe.Pointer(nativeName))
	descriptor := C.avcodec_descriptor_get_by_name(nativeName)
	if descriptor == nil || descriptor._type != C.AVMEDIA_TYPE_VIDEO {
		return nil
	}
	return astiav.FindDecoder(astiav.CodecID(descriptor.id))
}

// noOrder is the order of a picture whose header is damaged.
const noOrder = math.MinInt32

// header is what a picture says about itself before it is decoded.
type header struct {
	pictureType astiav.PictureType
	// order is the picture order count of H.264 and H.265.
	order int
	// field is set for one half of an interlaced picture.
	field         bool
	width, height int
	pixels        astiav.PixelFormat
}

// headerParser reads the headers of whole pictures, in decoding order.
type headerParser struct {
	parser  *C.AVCodecParserContext
	context *astiav.CodecContext
	padded  []byte
}

func newHeaderParser(id astiav.CodecID, extra []byte) *headerParser {
	p := &headerParser{parser: C.av_parser_init(C.int(id)), context: astiav.AllocCodecContext(astiav.FindDecoder(id))}
	p.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	must(p.context.SetExtraData(extra))
	return p
}

func (p *headerParser) parse(data []byte) header {
	p.padded = append(append(p.padded[:0], data...), make([]byte, padding)...)
	p.parser.output_picture_number = noOrder
	C.parse(p.parser, (*C.AVCodecContext)(p.context.UnsafePointer()), (*C.uint8_t)(&p.padded[0]), C.int(len(data)))
	structure := p.parser.picture_structure
	return header{
		pictureType: astiav.PictureType(p.parser.pict_type),
		order:       int(p.parser.output_picture_number),
		field:       structure == C.AV_PICTURE_STRUCTURE_TOP_FIELD || structure == C.AV_PICTURE_STRUCTURE_BOTTOM_FIELD,
		width:       int(p.parser.width),
		height:      int(p.parser.height),
		pixels:      astiav.PixelFormat(p.parser.format),
	}
}

func (p *headerParser) close() {
	C.av_parser_close(p.parser)
	p.context.Free()
}
