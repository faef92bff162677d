package ffmpeg

/*
#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>

extern int mobilestormFrameBuffer(AVCodecContext *, AVFrame *, int);
*/
import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/asticode/go-astiav"
)

// FFmpeg pools frame buffers per context, and we make a context per GOP. Faulting in fresh
// buffers for each took a quarter of the decoding time at 1080p, so the pools here outlive them.

const (
	// maxPools is how many sizes of picture keep their buffers.
	maxPools = 8
	// rowAlignment suits the widest vector instructions.
	rowAlignment = 64
)

type bufferPool struct {
	size   C.int
	native *C.AVBufferPool
}

var pools struct {
	sync.Mutex
	byRecency []bufferPool
}

func takeBuffer(size C.int) *C.AVBufferRef {
	pools.Lock()
	defer pools.Unlock()
	pool := bufferPool{size: size}
	if i := slices.IndexFunc(pools.byRecency, func(p bufferPool) bool { return p.size == size }); i >= 0 {
		pool = pools.byRecency[i]
		pools.byRecency = slices.Delete(pools.byRecency, i, i+1)
	} else if pool.native = C.av_buffer_pool_init(C.size_t(size), nil); pool.native == nil {
		return nil
	}
	if pools.byRecency = append(pools.byRecency, pool); len(pools.byRecency) > maxPools {
		stale := pools.byRecency[0].native
		pools.byRecency = slices.Delete(pools.byRecency, 0, 1)
		C.av_buffer_pool_uninit(&stale) // It goes when its last buffer is released.
	}
	return C.av_buffer_pool_get(pool.native)
}

// useSharedBuffers makes a decoder take its frames from the pools, and refuse any over MaxPixels.
func useSharedBuffers(context *astiav.CodecContext) {
	(*C.AVCodecContext)(context.UnsafePointer()).get_buffer2 = (*[0]byte)(C.mobilestormFrameBuffer)
}

//export mobilestormFrameBuffer
func mobilestormFrameBuffer(context *C.AVCodecContext, frame *C.AVFrame, flags C.int) C.int {
	if checkSize(int(frame.width), int(frame.height)) != nil {
		return C.int(astiav.ErrInvaliddata)
	}
	switch context.codec_id {
	case C.AV_CODEC_ID_H264, C.AV_CODEC_ID_HEVC, C.AV_CODEC_ID_VP8, C.AV_CODEC_ID_VP9:
	default:
		return C.avcodec_default_get_buffer2(context, frame, flags)
	}
	width, height := frame.width, frame.height
	C.avcodec_align_dimensions(context, &width, &height)
	status := fillFromPool(frame, width, height)
	if status == 0 {
		// What a damaged picture leaves unwritten must not show an earlier one, perhaps of another camera.
		clear(unsafe.Slice((*byte)(frame.buf[0].data), frame.buf[0].size))
	}
	return status
}

// fillFromPool gives a frame planes with room for a picture of this size.
func fillFromPool(frame *C.AVFrame, width, height C.int) C.int {
	format := int32(frame.format)
	size := C.av_image_get_buffer_size(format, width, height, rowAlignment)
	if size < 0 {
		return size
	}
	buffer := takeBuffer(size + 2*rowAlignment) // Decoders read a little past the last row.
	if buffer == nil {
		return C.int(astiav.ErrBufferTooSmall)
	}
	frame.buf[0] = buffer
	return min(0, C.av_image_fill_arrays(&frame.data[0], &frame.linesize[0], buffer.data, format, width, height, rowAlignment))
}

// pooledFrame returns a frame that must be written in full.
func pooledFrame(format astiav.PixelFormat, width, height int) (*astiav.Frame, error) {
	frame := astiav.AllocFrame()
	frame.SetPixelFormat(format)
	frame.SetWidth(width)
	frame.SetHeight(height)
	if status := fillFromPool((*C.AVFrame)(frame.UnsafePointer()), C.int(width), C.int(height)); status < 0 {
		frame.Free()
		return nil, astiav.Error(status)
	}
	return frame, nil
}
