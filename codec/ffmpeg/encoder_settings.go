package ffmpeg

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"strconv"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// Live video is at most 1080p, either way up, and at most what a venue's Wi-Fi carries to many.
	maxLongSide, maxShortSide = 1920, 1080
	maxBitRate                = 6_000_000
	// vp8BitsPerPixel is what VP8, which cannot aim at a quality alone, may spend on each pixel of each frame.
	vp8BitsPerPixel = 0.12
)

// encodedSize is the nearest size that is even and within the encoding's cap.
func encodedSize(from image.Point, encoding codec.Encoding) image.Point {
	long, short := float64(max(from.X, from.Y)), float64(min(from.X, from.Y))
	scale := 1.0
	if encoding.MaxSide > 0 {
		scale = min(scale, float64(encoding.MaxSide)/short)
	} else if !encoding.File {
		scale = min(scale, maxLongSide/long, maxShortSide/short)
	}
	even := func(side int) int { return max(2, int(float64(side)*scale+0.5)&^1) }
	return image.Pt(even(from.X), even(from.Y))
}

// fitting returns the filters that make pictures into what an encoder takes. They cost nothing where nothing changes.
func fitting(from image.Point, to *astiav.CodecContext) string {
	size := image.Pt(to.Width(), to.Height())
	// Losing an odd row or column spares the picture from being resampled.
	from = image.Pt(max(1, from.X&^1), max(1, from.Y&^1))
	// A file keeps its first size, and a picture of another shape gets bars.
	inner := size
	if width := from.X * size.Y / from.Y; width < size.X-4 {
		inner.X = max(2, width&^1)
	} else if height := from.Y * size.X / from.X; height < size.Y-4 {
		inner.Y = max(2, height&^1)
	}
	chain := fmt.Sprintf("crop=%d:%d:0:0:exact=1,scale=%d:%d:flags=bilinear:out_color_matrix=%d:out_range=%d,format=yuv420p",
		from.X, from.Y, inner.X, inner.Y, to.ColorSpace(), to.ColorRange())
	if inner != size {
		chain += fmt.Sprintf(",pad=%d:%d:-1:-1", size.X, size.Y)
	}
	return chain
}

// matrix is unspecified for what was RGB before it was decoded, and for those that cannot be converted.
func (s shape) matrix() astiav.ColorSpace {
	switch matrix := astiav.ColorSpace(s.look.Matrix); matrix {
	case astiav.ColorSpaceBt709, astiav.ColorSpaceBt470Bg, astiav.ColorSpaceSmpte170M, astiav.ColorSpaceBt2020Ncl:
		return matrix
	default:
		return astiav.ColorSpaceUnspecified
	}
}

func colourRange(full bool) astiav.ColorRange {
	if full {
		return astiav.ColorRangeJpeg
	}
	return astiav.ColorRangeMpeg
}

func openEncoder(encoding codec.Encoding, from shape, size image.Point, rate float64) (*astiav.CodecContext, error) {
	name, settings := encoderSettings(encoding, size, rate)
	implementation := astiav.FindEncoderByName(name)
	if implementation == nil {
		return nil, errors.New("this FFmpeg has no encoder for it")
	}
	context := astiav.AllocCodecContext(implementation)
	context.SetWidth(size.X)
	context.SetHeight(size.Y)
	context.SetPixelFormat(astiav.PixelFormatYuv420P)
	context.SetTimeBase(rtpTime)
	context.SetFramerate(astiav.NewRational(int(rate*100), 100))
	context.SetColorRange(colourRange(encoding.Codec == codec.JPEG))
	context.SetColorSpace(astiav.ColorSpaceBt470Bg) // All that JPEG and VP8 know.
	if aspect := from.look.PixelAspect; aspect[1] > 0 {
		context.SetSampleAspectRatio(astiav.NewRational(aspect[0], aspect[1]))
	}
	if encoding.Codec == codec.H264 {
		const unspecified = 2
		context.SetColorSpace(from.matrix())
		context.SetColorPrimaries(astiav.ColorPrimaries(cmp.Or(from.look.Primaries, unspecified)))
		context.SetColorTransferCharacteristic(astiav.ColorTransferCharacteristic(cmp.Or(from.look.Transfer, unspecified)))
	}
	dictionary := options(settings)
	defer dictionary.Free()
	if err := context.Open(implementation, dictionary); err != nil {
		context.Free()
		return nil, err
	}
	return context, nil
}

func encoderSettings(encoding codec.Encoding, size image.Point, rate float64) (name string, settings map[string]string) {
	limit := cmp.Or(encoding.BitRate, maxBitRate)
	switch {
	case encoding.Codec == codec.JPEG:
		return "mjpeg", map[string]string{"threads": "1", "qmin": "3", "qmax": "3"}
	case encoding.Codec == codec.VP8:
		target := strconv.Itoa(min(limit, int(vp8BitsPerPixel*rate*float64(size.X*size.Y))+50_000))
		return "libvpx", map[string]string{
			"threads": "1", "deadline": "realtime", "cpu-used": "-12", "lag-in-frames": "0", "auto-alt-ref": "0", "g": "100000",
			"b": target, "minrate": target, "maxrate": target, "bufsize": target, "static-thresh": "100", "max-intra-rate": "400",
		}
	case encoding.Codec != codec.H264:
		return "", nil
	case encoding.File:
		return "libx264", map[string]string{"threads": "auto", "preset": "veryfast", "crf": "20", "bf": "0", "g": "60"}
	default:
		return "libx264", map[string]string{
			"threads": "1", "preset": "superfast", "tune": "zerolatency", "profile": "baseline", "crf": "23",
			"maxrate": strconv.Itoa(limit), "bufsize": strconv.Itoa(limit), "forced-idr": "1", "x264-params": "keyint=infinite:scenecut=0",
		}
	}
}
