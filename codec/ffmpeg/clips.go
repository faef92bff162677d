package ffmpeg

import (
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Excerpt returns the start of a file as [Loop] would send it, and says whether that took transcoding.
func Excerpt(path string, length time.Duration) (units []codec.AccessUnit, transcoded bool, err error) {
	take := func(lap func(*File, func(codec.AccessUnit) error) error) error {
		units = nil
		return withFile(path, func(file *File) error {
			return lap(file, func(unit codec.AccessUnit) error {
				if len(units) > 0 && unit.Key && unit.PTS-units[0].PTS >= length {
					return io.EOF
				}
				units = append(units, unit)
				return nil
			})
		})
	}
	if err = take(passThrough); errors.Is(err, errUnplayable) {
		transcoded, err = true, take(transcode)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return units, transcoded, err
}

// Recode returns an upright file as a camera with these settings would have sent it: H.264 at a constant
// bit rate, in GOPs of a second. A picture of another shape gets bars.
func Recode(path string, size image.Point, fps, bitRate int) (units []codec.AccessUnit, err error) {
	r := recoder{size: size, fps: fps, bitRate: bitRate}
	defer r.close()
	err = withFile(path, func(file *File) error {
		decoder, err := openDecoder(*file.format)
		if err != nil {
			return err
		}
		defer decoder.Close()
		if err := eachUnit(file, func(unit codec.AccessUnit) error { return decoder.decode(unit, r.add) }); err != nil {
			return err
		}
		return decoder.flush(r.add)
	})
	if err == nil && r.encoder != nil {
		err = errors.Join(r.filter.run(nil, r.encode), compress(r.encoder, nil, r.keep))
	}
	return r.units, err
}

type recoder struct {
	size         image.Point
	fps, bitRate int

	filter  *filter
	encoder *astiav.CodecContext
	units   []codec.AccessUnit
}

func (r *recoder) add(frame *astiav.Frame) error {
	defer frame.Free()
	if r.encoder == nil {
		if err := r.open(frame); err != nil {
			return fmt.Errorf("cannot encode H.264 video of %dx%d: %w", r.size.X, r.size.Y, err)
		}
	}
	return r.filter.run(frame, r.encode)
}

func (r *recoder) open(first *astiav.Frame) (err error) {
	r.filter, err = newFilter("buffer", map[string]string{
		"video_size": fmt.Sprintf("%dx%d", first.Width(), first.Height()), "pix_fmt": first.PixelFormat().Name(),
		"time_base": nanoseconds.String(), "colorspace": strconv.Itoa(int(first.ColorSpace())), "range": strconv.Itoa(int(first.ColorRange())),
	}, fmt.Sprintf("fps=%[1]d,scale=%[2]d:%[3]d:flags=bilinear:force_original_aspect_ratio=decrease:force_divisible_by=2,"+
		"pad=%[2]d:%[3]d:-1:-1,format=yuv420p", r.fps, r.size.X, r.size.Y))
	if err != nil {
		return err
	}
	implementation := astiav.FindEncoderByName("libx264")
	if implementation == nil {
		return errors.New("this FFmpeg has no encoder for it")
	}
	r.encoder = astiav.AllocCodecContext(implementation)
	r.encoder.SetWidth(r.size.X)
	r.encoder.SetHeight(r.size.Y)
	r.encoder.SetPixelFormat(astiav.PixelFormatYuv420P)
	r.encoder.SetTimeBase(astiav.NewRational(1, r.fps))
	r.encoder.SetFramerate(astiav.NewRational(r.fps, 1))
	rate := strconv.Itoa(r.bitRate)
	settings := options(map[string]string{
		"threads": "1", "preset": "superfast", "profile": "baseline", "g": strconv.Itoa(r.fps),
		"b": rate, "maxrate": rate, "bufsize": rate, "x264-params": "scenecut=0",
	})
	defer settings.Free()
	return r.encoder.Open(implementation, settings)
}

func (r *recoder) encode(frame *astiav.Frame) error {
	frame.SetPictureType(astiav.PictureTypeNone) // Otherwise the source's keyframes are kept.
	return compress(r.encoder, frame, r.keep)
}

func (r *recoder) keep(packet *astiav.Packet) error {
	at := time.Duration(len(r.units)) * time.Second / time.Duration(r.fps)
	unit := codec.AccessUnit{Data: packet.Data(), PTS: at, DTS: at, Key: packet.Flags().Has(astiav.PacketFlagKey)}
	if unit.Key {
		unit.Format = &codec.Format{Codec: codec.H264, Width: r.size.X, Height: r.size.Y}
	}
	r.units = append(r.units, unit)
	return nil
}

func (r *recoder) close() {
	r.filter.close()
	if r.encoder != nil {
		r.encoder.Free()
	}
}
