package ffmpeg

import (
	"log/slog"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

// lapSound is the first track of sound of a looped file, as Opus, for one lap. A nil one is silent.
type lapSound struct {
	soundtrack *soundtrack
	converter  *soundConverter
}

// openLapSound returns nil for a file with no sound that can be played.
func openLapSound(path string) *lapSound {
	soundtrack, err := openSoundtrack(path)
	if err != nil {
		return nil // The video will say why.
	}
	if len(soundtrack.tracks) > 0 {
		soundtrack.tracks = soundtrack.tracks[:1]
		converter, err := newSoundConverter(soundtrack.tracks[0].stream.CodecParameters(), toOpus)
		if err == nil {
			return &lapSound{soundtrack, converter}
		}
		slog.Warn("a file plays without its sound", "file", path, "cause", err)
	}
	soundtrack.close()
	return nil
}

// playUntil emits the sound that starts before a time of the file's. Trouble with it must not stop the video.
func (s *lapSound) playUntil(limit time.Duration, emit func(codec.Sound)) {
	if s == nil {
		return
	}
	_ = s.soundtrack.readUntil(limit, func(_ *soundTrack, packet *astiav.Packet) error {
		return s.converter.convert(packet, func(packet *astiav.Packet) error {
			emit(opusOf(packet))
			return nil
		})
	})
}

func (s *lapSound) close() {
	if s != nil {
		s.converter.close()
		s.soundtrack.close()
	}
}
