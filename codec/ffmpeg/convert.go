package ffmpeg

import (
	"fmt"
	"strings"

	"github.com/asticode/go-astiav"
)

// converter brings frames to 8-bit YUV 4:2:0. Its zero value is ready for use.
type converter struct {
	scaler *astiav.SoftwareScaleContext
}

// toYUV420 takes over a frame, and returns the same one if it needs no conversion.
func (c *converter) toYUV420(source *astiav.Frame) (*astiav.Frame, error) {
	if topDown := source.Linesize()[0] > 0; topDown && isYUV420(source.PixelFormat()) {
		return source, nil
	}
	defer source.Free()
	return c.convert(source)
}

func isYUV420(format astiav.PixelFormat) bool {
	return format == astiav.PixelFormatYuv420P || format == astiav.PixelFormatYuvj420P
}

// convert always returns a copy.
func (c *converter) convert(source *astiav.Frame) (*astiav.Frame, error) {
	from, width, height := source.PixelFormat(), source.Width(), source.Height()
	// YUV keeps its range, since rescaling it costs time and precision. RGB and grey become limited.
	to := astiav.PixelFormatYuv420P
	if strings.HasPrefix(from.Name(), "yuvj") {
		to = astiav.PixelFormatYuvj420P
	}
	if s := c.scaler; s == nil || s.SourcePixelFormat() != from || s.SourceWidth() != width || s.SourceHeight() != height {
		c.close()
		flags := astiav.NewSoftwareScaleContextFlags(astiav.SoftwareScaleContextFlagBilinear)
		var err error
		if c.scaler, err = astiav.CreateSoftwareScaleContext(width, height, from, width, height, to, flags); err != nil {
			return nil, fmt.Errorf("cannot convert %s pictures: %w", from, err)
		}
	}
	converted, err := pooledFrame(to, width, height)
	if err != nil {
		return nil, err
	}
	if err := c.scaler.ScaleFrame(source, converted); err != nil {
		converted.Free()
		return nil, fmt.Errorf("cannot convert %s pictures: %w", from, err)
	}
	converted.SetColorRange(astiav.ColorRangeMpeg)
	if strings.HasPrefix(from.Name(), "yuv") {
		converted.SetColorRange(source.ColorRange())
	}
	return converted, nil
}

func (c *converter) close() {
	if c.scaler != nil {
		c.scaler.Free()
		c.scaler = nil
	}
}
