package ffmpeg

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// longestGap is the most missing sound that is filled with silence. After more, sound starts afresh.
const longestGap = 500 * time.Millisecond

// convertedFormat describes the Opus that sound is converted to for viewers.
var convertedFormat = &codec.SoundFormat{Codec: codec.Opus, Rate: codec.OpusRate, Channels: 2}

// soundEncoding is an encoder of stereo at 48 kHz.
type soundEncoding struct {
	name     string
	samples  astiav.SampleFormat
	settings map[string]string
}

var (
	toOpus = soundEncoding{"libopus", astiav.SampleFormatFlt, map[string]string{"b": "64k", "compression_level": "5"}}
	toAAC  = soundEncoding{"aac", astiav.SampleFormatFltp, map[string]string{"b": "192k", "flags": "+global_header"}}
)

// soundConverter decodes, resamples and encodes sound. Packets come and go with times in nanoseconds.
type soundConverter struct {
	decoder, encoder *astiav.CodecContext
	frame            *astiav.Frame
	filter           *filter
	// from describes the frames that filter takes, and next is when it expects another.
	from [3]string
	next time.Duration
}

func newSoundConverter(from *astiav.CodecParameters, to soundEncoding) (*soundConverter, error) {
	decoding, encoding := astiav.FindDecoder(from.CodecID()), astiav.FindEncoderByName(to.name)
	if decoding == nil || encoding == nil {
		return nil, fmt.Errorf("this FFmpeg cannot convert %s sound with %s", from.CodecID().Name(), to.name)
	}
	c := &soundConverter{decoder: astiav.AllocCodecContext(decoding), encoder: astiav.AllocCodecContext(encoding), frame: astiav.AllocFrame()}
	must(from.ToCodecContext(c.decoder))
	c.encoder.SetSampleRate(codec.OpusRate)
	c.encoder.SetTimeBase(astiav.NewRational(1, codec.OpusRate))
	c.encoder.SetChannelLayout(astiav.ChannelLayoutStereo)
	c.encoder.SetSampleFormat(to.samples)
	timed, settings := options(map[string]string{"pkt_timebase": nanoseconds.String()}), options(to.settings)
	defer timed.Free()
	defer settings.Free()
	if err := cmp.Or(c.decoder.Open(decoding, timed), c.encoder.Open(encoding, settings)); err != nil {
		c.close()
		return nil, fmt.Errorf("cannot convert this %s sound: %w", from.CodecID().Name(), err)
	}
	return c, nil
}

// convert takes a packet, or nil after the last, and lends receive each that results. A damaged one becomes silence.
func (c *soundConverter) convert(packet *astiav.Packet, receive func(*astiav.Packet) error) error {
	encode := func(frame *astiav.Frame) error {
		return compress(c.encoder, frame, func(packet *astiav.Packet) error {
			packet.RescaleTs(c.encoder.TimeBase(), nanoseconds)
			return receive(packet)
		})
	}
	_ = c.decoder.SendPacket(packet)
	for c.decoder.ReceiveFrame(c.frame) == nil {
		if err := c.resample(encode); err != nil {
			return fmt.Errorf("cannot convert the sound: %w", err)
		}
	}
	if packet != nil || c.filter == nil {
		return nil
	}
	return cmp.Or(c.filter.run(nil, encode), encode(nil))
}

func (c *soundConverter) resample(encode func(*astiav.Frame) error) error {
	frame := c.frame
	if frame.Pts() == astiav.NoPtsValue {
		frame.SetPts(int64(c.next))
	}
	at := time.Duration(frame.Pts())
	from := [3]string{strconv.Itoa(frame.SampleRate()), frame.SampleFormat().Name(), frame.ChannelLayout().String()}
	if c.filter == nil || from != c.from || (at-c.next).Abs() > longestGap {
		// async keeps the sound at its stated times, however its clock drifts from its sample rate.
		chain := fmt.Sprintf("aresample=%d:async=1:min_hard_comp=0.02,aformat=%s:channel_layouts=stereo,asetnsamples=%d",
			codec.OpusRate, c.encoder.SampleFormat().Name(), c.encoder.FrameSize())
		fresh, err := newFilter("abuffer", map[string]string{
			"sample_rate": from[0], "sample_fmt": from[1], "channel_layout": from[2], "time_base": nanoseconds.String(),
		}, chain)
		if err != nil {
			return err
		}
		c.filter.close()
		c.filter, c.from = fresh, from
	}
	c.next = at + time.Duration(frame.NbSamples())*time.Second/time.Duration(frame.SampleRate())
	return c.filter.run(frame, encode)
}

func (c *soundConverter) close() {
	c.filter.close()
	c.frame.Free()
	c.decoder.Free()
	c.encoder.Free()
}

func opusOf(packet *astiav.Packet) codec.Sound {
	return codec.Sound{Data: packet.Data(), PTS: time.Duration(packet.Pts()), Format: convertedFormat}
}

// OpusConverter converts the sound of one connection to Opus, for as long as its process lives. The zero value is ready.
type OpusConverter struct{ converter *soundConverter }

// Convert returns the Opus that a sound completes, on the same clock.
func (o *OpusConverter) Convert(sound codec.Sound) (converted []codec.Sound, err error) {
	if o.converter == nil {
		if o.converter, err = openOpusConverter(sound.Format); err != nil {
			return nil, err
		}
	}
	if len(sound.Data) == 0 {
		return nil, nil // To FFmpeg an empty packet ends the stream.
	}
	packet := packetOf(sound.Data, sound.PTS)
	defer packet.Free()
	err = o.converter.convert(packet, func(packet *astiav.Packet) error {
		converted = append(converted, opusOf(packet))
		return nil
	})
	return converted, err
}

func openOpusConverter(format *codec.SoundFormat) (*soundConverter, error) {
	decoder := astiav.FindDecoderByName(format.Codec)
	if decoder == nil {
		return nil, fmt.Errorf("there is no decoder for %q sound: set the camera to AAC, Opus or G.711", format.Codec)
	}
	parameters := astiav.AllocCodecParameters()
	defer parameters.Free()
	parameters.SetMediaType(astiav.MediaTypeAudio)
	parameters.SetCodecID(decoder.ID())
	parameters.SetSampleRate(format.Rate)
	parameters.SetChannelLayout(astiav.ChannelLayoutStereo)
	if format.Channels == 1 {
		parameters.SetChannelLayout(astiav.ChannelLayoutMono)
	}
	must(parameters.SetExtraData(format.Extra))
	return newSoundConverter(parameters, toOpus)
}

// packetOf copies data into a packet that has the padding, with times in nanoseconds. The caller frees it.
func packetOf(data []byte, at time.Duration) *astiav.Packet {
	packet := astiav.AllocPacket()
	must(packet.FromData(append(data[:len(data):len(data)], make([]byte, padding)...)))
	packet.SetSize(len(data))
	packet.SetPts(int64(at))
	packet.SetDts(int64(at))
	return packet
}
