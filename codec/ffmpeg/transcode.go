package ffmpeg

import (
	"errors"
	"fmt"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	transcodedGOP = time.Second
	// The largest picture sent, in either direction: 1080p.
	maxLongSide, maxShortSide = 1920, 1080
)

// rtpTime is the encoder's time base.
var rtpTime = astiav.NewRational(1, 90000)

// transcode turns a file into upright Constrained Baseline H.264, which every browser shares.
func transcode(file *File, emit func(codec.AccessUnit) error) error {
	decoder, err := openDecoder(*file.format)
	if err != nil {
		return err
	}
	defer decoder.Close()
	var current *encoder
	defer func() { current.close() }()
	encode := func(frame *astiav.Frame) (err error) {
		defer frame.Free()
		from := shape{frame.Width(), frame.Height(), frame.PixelFormat(), decoder.orientation(frame)}
		if current == nil || current.from != from {
			current.close()
			if current, err = newEncoder(from); err != nil {
				return fmt.Errorf("cannot transcode the video: %w", err)
			}
		}
		return current.encode(frame, emit)
	}
	if err := eachUnit(file, func(unit codec.AccessUnit) error { return decoder.decode(unit, encode) }); err != nil {
		return err
	}
	return decoder.flush(encode)
}

// shape is all about a picture that an encoder is set up for.
type shape struct {
	width, height int
	pixels        astiav.PixelFormat
	orientation   codec.Orientation
}

// filters returns the filter chain that makes a picture upright and small enough, and its new size.
func (s shape) filters() (chain string, width, height int) {
	scale := min(1, maxLongSide/float64(max(s.width, s.height)), maxShortSide/float64(min(s.width, s.height)))
	even := func(side int) int { return max(2, int(float64(side)*scale+0.5)&^1) }
	width, height = even(s.width), even(s.height)
	chain = fmt.Sprintf("scale=%d:%d:flags=bilinear:out_range=tv,format=yuv420p", width, height)
	if s.orientation.Mirror {
		chain += ",hflip"
	}
	chain += [4]string{"", ",transpose=clock", ",hflip,vflip", ",transpose=cclock"}[s.orientation.QuarterTurns]
	if s.orientation.QuarterTurns%2 != 0 {
		width, height = height, width
	}
	return chain, width, height
}

// encoder gives one unit for each frame, at once.
type encoder struct {
	from    shape
	format  *codec.Format
	graph   *astiav.FilterGraph
	source  *astiav.BuffersrcFilterContext
	sink    *astiav.BuffersinkFilterContext
	context *astiav.CodecContext
	packet  *astiav.Packet
	lastKey time.Duration
}

func newEncoder(from shape) (*encoder, error) {
	x264 := astiav.FindEncoderByName("libx264")
	if x264 == nil {
		return nil, errors.New("this FFmpeg has no libx264")
	}
	chain, width, height := from.filters()
	e := &encoder{
		from:    from,
		format:  &codec.Format{Codec: codec.H264, Width: width, Height: height},
		graph:   astiav.AllocFilterGraph(),
		context: astiav.AllocCodecContext(x264),
		packet:  astiav.AllocPacket(),
	}
	e.context.SetWidth(width)
	e.context.SetHeight(height)
	e.context.SetPixelFormat(astiav.PixelFormatYuv420P)
	e.context.SetTimeBase(rtpTime)
	e.context.SetFramerate(astiav.NewRational(30, 1)) // Only for the level and the bit rate cap.
	settings := options(map[string]string{
		"preset": "superfast", "tune": "zerolatency", "profile": "baseline", "threads": "1",
		"crf": "23", "maxrate": "6M", "bufsize": "6M", "forced-idr": "1", "x264-params": "keyint=infinite:scenecut=0",
	})
	defer settings.Free()
	if err := errors.Join(e.connect(chain), e.context.Open(x264, settings)); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *encoder) connect(chain string) (err error) {
	e.graph.SetThreadCount(1)
	if e.source, err = e.graph.NewBuffersrcFilterContext(astiav.FindFilterByName("buffer"), "in"); err != nil {
		return err
	}
	if e.sink, err = e.graph.NewBuffersinkFilterContext(astiav.FindFilterByName("buffersink"), "out"); err != nil {
		return err
	}
	input := options(map[string]string{
		"video_size": fmt.Sprintf("%dx%d", e.from.width, e.from.height),
		"pix_fmt":    e.from.pixels.Name(),
		"time_base":  nanoseconds.String(),
	})
	defer input.Free()
	if err := e.source.Initialize(input); err != nil {
		return err
	}
	in, out := graphEnd("in", e.source.FilterContext()), graphEnd("out", e.sink.FilterContext())
	defer in.Free()
	defer out.Free()
	if err := e.graph.Parse(chain, out, in); err != nil {
		return err
	}
	return e.graph.Configure()
}

func graphEnd(name string, filter *astiav.FilterContext) *astiav.FilterInOut {
	end := astiav.AllocFilterInOut()
	end.SetName(name)
	end.SetFilterContext(filter)
	return end
}

// encode uses up the contents of frame.
func (e *encoder) encode(frame *astiav.Frame, emit func(codec.AccessUnit) error) error {
	pts := time.Duration(frame.Pts())
	defer e.packet.Unref()
	if err := e.compress(frame, pts); err != nil {
		return fmt.Errorf("cannot transcode the video: %w", err)
	}
	unit := codec.AccessUnit{Data: e.packet.Data(), PTS: pts, DTS: pts, Key: e.packet.Flags().Has(astiav.PacketFlagKey)}
	if unit.Key {
		unit.Format, e.lastKey = e.format, pts
	}
	return emit(unit)
}

func (e *encoder) compress(frame *astiav.Frame, pts time.Duration) error {
	if err := e.source.AddFrame(frame, astiav.NewBuffersrcFlags()); err != nil {
		return err
	}
	if err := e.sink.GetFrame(frame, astiav.NewBuffersinkFlags()); err != nil {
		return err
	}
	frame.SetPts(astiav.RescaleQ(int64(pts), nanoseconds, rtpTime))
	frame.SetPictureType(astiav.PictureTypeNone)
	if pts-e.lastKey >= transcodedGOP-tick {
		frame.SetPictureType(astiav.PictureTypeI)
	}
	if err := e.context.SendFrame(frame); err != nil {
		return err
	}
	return e.context.ReceivePacket(e.packet)
}

func (e *encoder) close() {
	if e != nil {
		e.graph.Free()
		e.context.Free()
		e.packet.Free()
	}
}
