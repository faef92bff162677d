package ffmpeg

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// leadIn is the most sound before the first picture that is taken for a codec's priming, and not played.
const leadIn = 50 * time.Millisecond

// copiedSound is what players take in MP4. Any other sound becomes AAC.
var copiedSound = []string{"aac", "mp3", "ac3", "eac3", "opus", "flac", "alac"}

// MP4 writes new H.264 video with the sound of an existing file. Nothing else of that file is
// copied, since a cover, a thumbnail, a second view or a tag could show what the new video hides.
type MP4 struct {
	file   *astiav.IOContext
	muxer  *astiav.FormatContext
	video  *astiav.Stream
	sound  *soundtrack
	tracks map[*soundTrack]*mp4Track
	// origin is the source's time at the start of the file.
	origin time.Duration
	// held waits for the next unit to say how long it lasts, and interval is how long the one before did.
	held     *codec.AccessUnit
	interval time.Duration
}

// mp4Track is a track of sound. Its converter is nil if it is copied.
type mp4Track struct {
	stream    *astiav.Stream
	converter *soundConverter
	next      time.Duration
}

// CreateMP4 starts a file at path, for units that have the times of the video of the file at source.
func CreateMP4(path, source string) (*MP4, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	m := &MP4{tracks: map[*soundTrack]*mp4Track{}, interval: defaultFrameTime}
	if m.sound, err = openSoundtrack(source); err != nil {
		return nil, err
	}
	m.muxer, err = astiav.AllocOutputFormatContext(nil, "mp4", "file:"+path)
	must(err)
	if m.file, err = astiav.OpenIOContext("file:"+path, astiav.NewIOContextFlags(astiav.IOContextFlagWrite), nil, nil); err != nil {
		m.Close()
		return nil, err
	}
	m.muxer.SetPb(m.file)
	m.video = m.muxer.NewStream(nil)
	m.sound.tracks = slices.DeleteFunc(m.sound.tracks, func(track *soundTrack) bool {
		err := m.addSound(track)
		if err != nil {
			slog.Warn("a track of sound is left out", "cause", err)
		}
		return err != nil
	})
	return m, nil
}

func (m *MP4) addSound(from *soundTrack) (err error) {
	track, parameters := &mp4Track{next: math.MinInt64}, from.stream.CodecParameters()
	if !slices.Contains(copiedSound, parameters.CodecID().Name()) {
		if track.converter, err = newSoundConverter(parameters, toAAC); err != nil {
			return err
		}
	}
	track.stream, m.tracks[from] = m.muxer.NewStream(nil), track
	if track.converter != nil {
		must(track.converter.encoder.ToCodecParameters(track.stream.CodecParameters()))
	} else {
		must(parameters.Copy(track.stream.CodecParameters()))
		track.stream.CodecParameters().SetCodecTag(0) // Another container's means nothing here.
	}
	track.stream.SetDispositionFlags(from.stream.DispositionFlags())
	if tags := from.stream.Metadata(); tags != nil && tags.Get("language", nil, 0) != nil {
		track.stream.SetMetadata(options(map[string]string{"language": tags.Get("language", nil, 0).Value()}))
	}
	return nil
}

// Write takes the next unit. None may be reordered.
func (m *MP4) Write(unit codec.AccessUnit) error {
	defer func() { m.held = &unit }()
	if m.held == nil {
		return writing(m.start(unit))
	}
	m.interval = unit.PTS - m.held.PTS
	return writing(m.writeHeld())
}

func (m *MP4) start(first codec.AccessUnit) error {
	if m.origin = m.sound.start(first.PTS); first.PTS-m.origin <= leadIn {
		m.origin = first.PTS
	}
	parameters := m.video.CodecParameters()
	parameters.SetMediaType(astiav.MediaTypeVideo)
	parameters.SetCodecID(astiav.CodecIDH264)
	parameters.SetWidth(first.Format.Width)
	parameters.SetHeight(first.Format.Height)
	aspect := m.sound.container.uprightPixelAspect()
	parameters.SetSampleAspectRatio(aspect)
	m.video.SetSampleAspectRatio(aspect)
	m.video.SetTimeBase(rtpTime)
	settings := options(map[string]string{"movflags": "+faststart"})
	defer settings.Free()
	return m.muxer.WriteHeader(settings)
}

// uprightPixelAspect may be stated by the container alone, where no decoder sees it. It is zero if unknown.
func (c *container) uprightPixelAspect() astiav.Rational {
	if c.video = c.firstVideo(); c.video == nil {
		return astiav.NewRational(0, 1)
	}
	aspect := c.demuxer.GuessSampleAspectRatio(c.video, nil)
	if aspect.Num() > 0 && c.format().Orientation.QuarterTurns%2 != 0 {
		return aspect.Invert()
	}
	return aspect
}

func (m *MP4) writeHeld() error {
	packet := packetOf(m.held.Data, m.held.PTS)
	defer packet.Free()
	packet.SetDuration(int64(m.interval))
	if m.held.Key {
		packet.SetFlags(astiav.NewPacketFlags(astiav.PacketFlagKey))
	}
	if err := m.write(m.video, packet); err != nil {
		return err
	}
	return m.sound.readUntil(m.held.PTS+m.interval, m.writeSound)
}

// writeSound takes a packet, or nil after the last.
func (m *MP4) writeSound(from *soundTrack, packet *astiav.Packet) error {
	track := m.tracks[from]
	write := func(packet *astiav.Packet) error {
		if at := time.Duration(packet.Pts()); at >= track.next {
			track.next = at + tick
			return m.write(track.stream, packet)
		}
		return nil
	}
	if track.converter != nil {
		return track.converter.convert(packet, write)
	} else if packet != nil {
		return write(packet)
	}
	return nil
}

func (m *MP4) write(stream *astiav.Stream, packet *astiav.Packet) error {
	packet.SetStreamIndex(stream.Index())
	packet.SetPts(packet.Pts() - int64(m.origin))
	packet.SetDts(packet.Pts())
	packet.RescaleTs(nanoseconds, stream.TimeBase())
	return m.muxer.WriteInterleavedFrame(packet)
}

// Finish completes the file. Until then it cannot be played.
func (m *MP4) Finish() error {
	if m.held == nil {
		return errors.New("there is no picture to write")
	}
	err := m.writeHeld()
	if err == nil {
		err = m.sound.readUntil(math.MaxInt64, m.writeSound)
	}
	for _, track := range m.sound.tracks {
		if err == nil {
			err = m.writeSound(track, nil)
		}
	}
	if err == nil {
		err = m.muxer.WriteTrailer() // It flushes, and reports any write that failed.
	}
	return writing(err)
}

func writing(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write the MP4 file: %w", err)
	}
	return nil
}

// Close releases the file, finished or not.
func (m *MP4) Close() {
	for _, track := range m.tracks {
		if track.converter != nil {
			track.converter.close()
		}
	}
	m.sound.close()
	m.muxer.Free()
	if m.file != nil {
		_ = m.file.Close() // Finish has flushed it.
	}
}
