package ffmpeg

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// unfilteredUnits is how much of an H.264 or H.265 GOP is decoded without deblocking, which saves
// 10 to 30% of the time. The error builds up from picture to picture: it is slight for the first
// seconds and visible after hundreds, so a long GOP is filtered from here on. VP8 drifts faster.
const unfilteredUnits = 64

// decoder gives each GOP a fresh FFmpeg context, so that nothing of one GOP can affect another.
type decoder struct {
	context   *astiav.CodecContext
	format    codec.Format
	converter converter
	sinceKey  int
}

// NewDecoder returns a single-threaded decoder for one GOP. Its pictures are meant for analysis,
// not for viewing. A damaged unit is no error: its frame is patched up or missing.
func NewDecoder(format codec.Format) (codec.Decoder, error) {
	d, err := openDecoder(format)
	if err != nil {
		return nil, err
	}
	return d, nil
}

func openDecoder(format codec.Format) (*decoder, error) {
	implementation := decoderFor(format.Codec)
	if implementation == nil {
		return nil, fmt.Errorf("there is no decoder for %q video: convert it to H.264", format.Codec)
	}
	if err := checkSize(format.Width, format.Height); err != nil {
		return nil, err
	}
	context := astiav.AllocCodecContext(implementation)
	useSharedBuffers(context)
	context.SetThreadCount(1)
	context.SetWidth(format.Width)
	context.SetHeight(format.Height)
	unpackExtra(format.Extra, context)
	dictionary := options(map[string]string{"flags": "+unaligned"}) // Crop exactly.
	defer dictionary.Free()
	if implementation.ID() == astiav.CodecIDAv1 { // Its decoder allocates frames by itself.
		must(dictionary.Set("max_pixels", strconv.Itoa(codec.MaxPixels), 0))
	}
	if err := context.Open(implementation, dictionary); err != nil {
		context.Free()
		return nil, fmt.Errorf("cannot decode this %s video, so convert it to H.264: %w", format.Codec, err)
	}
	return &decoder{context: context, format: format}, nil
}

func isH26x(name string) bool { return name == codec.H264 || name == codec.H265 }

func checkSize(width, height int) error {
	if width*height > codec.MaxPixels {
		return fmt.Errorf("a picture of %dx%d is over the limit of 8192x8192 pixels: scale it down", width, height)
	}
	return nil
}

func (d *decoder) Decode(unit codec.AccessUnit, receive func(*codec.Frame) error) error {
	if unit.Key {
		d.sinceKey = 0
	}
	if isH26x(d.format.Codec) {
		skipLoopFilter(d.context, d.sinceKey < unfilteredUnits)
	}
	d.sinceKey++
	return d.decode(unit, d.viewing(receive))
}

func (d *decoder) Flush(receive func(*codec.Frame) error) error {
	return d.flush(d.viewing(receive))
}

func (d *decoder) Close() {
	d.context.Free()
	d.converter.close()
}

// decode hands FFmpeg's own frames to receive, which frees them.
func (d *decoder) decode(unit codec.AccessUnit, receive func(*astiav.Frame) error) error {
	if len(unit.Data) == 0 {
		return nil // To FFmpeg an empty packet ends the stream.
	}
	expectReordering(d.context, unit)
	_ = sendUnit(d.context, unit) // Damage shows as a missing frame.
	if err := checkSize(d.context.Width(), d.context.Height()); err != nil {
		return err
	}
	return d.drain(receive)
}

// expectReordering matters where H.264 does not state its reordering. FFmpeg otherwise learns it by dropping frames.
func expectReordering(context *astiav.CodecContext, unit codec.AccessUnit) {
	if unit.PTS > unit.DTS && context.CodecID() == astiav.CodecIDH264 {
		context.SetStrictStdCompliance(astiav.StrictStdComplianceStrict)
	}
}

func (d *decoder) flush(receive func(*astiav.Frame) error) error {
	_ = d.context.SendPacket(nil) // It fails only if already flushed.
	return d.drain(receive)
}

func (d *decoder) drain(receive func(*astiav.Frame) error) error {
	for failures := 0; failures <= maxReorder; {
		frame := astiav.AllocFrame()
		err := d.context.ReceiveFrame(frame)
		if err == nil {
			if err := receive(frame); err != nil {
				return err
			}
			continue
		}
		frame.Free()
		if errors.Is(err, astiav.ErrEagain) || errors.Is(err, astiav.ErrEof) {
			break
		}
		failures++ // Good frames may wait behind a damaged one.
	}
	return nil
}

// viewing adapts a receiver of frames to FFmpeg's own, whose buffers outlive the decoder.
func (d *decoder) viewing(receive func(*codec.Frame) error) func(*astiav.Frame) error {
	return func(frame *astiav.Frame) error {
		pts, orientation := time.Duration(frame.Pts()), d.orientation(frame)
		frame, err := d.converter.toYUV420(frame)
		if err != nil {
			return err
		}
		return receive(viewOf(frame, pts, orientation))
	}
}

// viewOf takes over a YUV 4:2:0 frame.
func viewOf(frame *astiav.Frame, pts time.Duration, orientation codec.Orientation) *codec.Frame {
	width, height := frame.Width(), frame.Height()
	return &codec.Frame{
		Y: plane(frame, 0, width, height),
		U: plane(frame, 1, (width+1)/2, (height+1)/2),
		V: plane(frame, 2, (width+1)/2, (height+1)/2),

		FullRange: frame.ColorRange() == astiav.ColorRangeJpeg,
		PTS:       pts, Orientation: orientation, Free: frame.Free,
	}
}

// orientation prefers a photo's EXIF to the container. It ignores the like in H.264 and H.265,
// as browsers do, since boxes must lie on the picture that viewers see.
func (d *decoder) orientation(frame *astiav.Frame) codec.Orientation {
	if matrix, ok := displayMatrix(frame); ok && !isH26x(d.format.Codec) {
		return orientationOf(matrix)
	}
	return d.format.Orientation
}
