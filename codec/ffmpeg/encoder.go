package ffmpeg

import (
	"cmp"
	"fmt"
	"image"
	"strconv"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// liveGOP bounds what a new viewer must be sent, or must wait for.
	liveGOP = time.Second
	// assumedRate, in frames a second, stands until the first GOP has shown the real one.
	assumedRate = 25
)

// rtpTime is the encoders' time base.
var rtpTime = astiav.NewRational(1, 90000)

// shape is all about a picture that an encoder is set up for.
type shape struct {
	size      image.Point
	fullRange bool
	look      codec.Look
}

// encoder sets FFmpeg up afresh whenever the pictures change.
type encoder struct {
	encoding codec.Encoding
	from     shape
	size     image.Point
	rate     float64

	// These are nil until the first frame.
	staging *astiav.Frame
	filter  *filter
	context *astiav.CodecContext

	// times are those of the frames that have no unit yet, for FFmpeg's are rounded.
	times    []time.Duration
	lastKey  time.Duration
	sinceKey int
}

// NewEncoder returns an encoder. Unless it is for a file, it uses one thread and gives each unit at once.
func NewEncoder(encoding codec.Encoding) codec.Encoder {
	encoding.Codec = cmp.Or(encoding.Codec, codec.H264)
	return &encoder{encoding: encoding, rate: assumedRate}
}

func (e *encoder) Encode(frame *codec.Frame, deliver func(codec.AccessUnit) error) error {
	from := shape{image.Pt(frame.Y.Width, frame.Y.Height), frame.FullRange, frame.Look}
	key := e.context != nil && !e.encoding.File && frame.PTS-e.lastKey >= liveGOP-tick
	if key && e.rateChanged(frame.PTS) || e.context == nil || from != e.from {
		if err := e.Flush(deliver); err != nil {
			return err
		}
		if err := e.open(from); err != nil {
			e.Close()
			return fmt.Errorf("cannot encode %s video of %dx%d: %w", e.encoding.Codec, from.size.X, from.size.Y, err)
		}
		key = true
	}
	if key {
		e.lastKey, e.sinceKey = frame.PTS, 0
	}
	e.sinceKey++
	e.times = append(e.times, frame.PTS)
	e.stage(frame)
	return e.filter.run(e.staging, func(filtered *astiav.Frame) error {
		if key {
			filtered.SetPictureType(astiav.PictureTypeI)
		}
		return compress(e.context, filtered, e.units(deliver))
	})
}

// rateChanged measures the frame rate of the GOP that ends. Encoders that hold no frame back share
// out their bits by the rate that they were told, so one that was told wrong must start again.
func (e *encoder) rateChanged(now time.Duration) bool {
	rate := max(float64(e.sinceKey)/(now-e.lastKey).Seconds(), 1)
	changed := rate > 1.15*e.rate || rate < 0.75*e.rate
	if changed {
		e.rate = rate
	}
	return changed
}

func (e *encoder) open(from shape) (err error) {
	if !e.encoding.File || e.size == (image.Point{}) {
		e.size = encodedSize(from.size, e.encoding)
	}
	e.from, e.times = from, nil
	if e.context, err = openEncoder(e.encoding, from, e.size, e.rate); err != nil {
		return err
	}
	e.staging = astiav.AllocFrame()
	e.staging.SetWidth(from.size.X)
	e.staging.SetHeight(from.size.Y)
	e.staging.SetPixelFormat(astiav.PixelFormatYuv420P)
	e.staging.SetColorSpace(from.matrix())
	e.staging.SetColorRange(colourRange(from.fullRange))
	must(e.staging.AllocBuffer(0))
	e.filter, err = newFilter("buffer", map[string]string{
		"video_size": fmt.Sprintf("%dx%d", from.size.X, from.size.Y), "pix_fmt": "yuv420p", "time_base": rtpTime.String(),
		"colorspace": strconv.Itoa(int(e.staging.ColorSpace())), "range": strconv.Itoa(int(e.staging.ColorRange())),
	}, fitting(from.size, e.context))
	return err
}

// stage copies a frame into FFmpeg's memory.
func (e *encoder) stage(frame *codec.Frame) {
	must(e.staging.MakeWritable())
	for i, from := range []codec.Plane{frame.Y, frame.U, frame.V} {
		to := plane(e.staging, i, from.Width, from.Height)
		for y := range from.Height {
			copy(to.Row(y), from.Row(y))
		}
	}
	e.staging.SetPts(astiav.RescaleQ(int64(frame.PTS), nanoseconds, rtpTime))
}

// units relies on no encoder being allowed to reorder or to drop frames.
func (e *encoder) units(deliver func(codec.AccessUnit) error) func(*astiav.Packet) error {
	return func(packet *astiav.Packet) error {
		unit := codec.AccessUnit{Data: packet.Data(), PTS: e.times[0], DTS: e.times[0], Key: packet.Flags().Has(astiav.PacketFlagKey)}
		e.times = e.times[1:]
		if unit.Key {
			unit.Format = &codec.Format{Codec: e.encoding.Codec, Width: e.size.X, Height: e.size.Y}
		}
		return deliver(unit)
	}
}

func (e *encoder) Flush(deliver func(codec.AccessUnit) error) error {
	if e.context == nil {
		return nil
	}
	defer e.Close()
	return compress(e.context, nil, e.units(deliver))
}

func (e *encoder) Close() {
	e.filter.close()
	if e.context != nil {
		e.context.Free()
		e.staging.Free()
	}
	e.staging, e.filter, e.context = nil, nil, nil
}
