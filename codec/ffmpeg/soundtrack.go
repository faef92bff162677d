package ffmpeg

import (
	"fmt"
	"time"

	"github.com/asticode/go-astiav"
)

// soundtrack reads the sound of a file, apart from its video.
type soundtrack struct {
	container *container
	// tracks are in the file's order.
	tracks []*soundTrack
	// held is the track of the container's packet, if that has been read and not yet used.
	held *soundTrack
}

type soundTrack struct {
	stream *astiav.Stream
	// last and end are when its latest packet starts and stops. shift joins its clock to ours, after it has restarted.
	started          bool
	last, end, shift time.Duration
}

func openSoundtrack(path string) (*soundtrack, error) {
	c, err := openDemuxer(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	_ = c.demuxer.FindStreamInfo(nil) // A track of which too little was learned is left out.
	s := &soundtrack{container: c}
	for _, stream := range c.demuxer.Streams() {
		if parameters := stream.CodecParameters(); parameters.MediaType() == astiav.MediaTypeAudio && parameters.SampleRate() > 0 {
			s.tracks = append(s.tracks, &soundTrack{stream: stream})
		} else {
			stream.SetDiscard(astiav.DiscardAll)
		}
	}
	return s, nil
}

// start is when the earliest track starts, or latest if that is sooner.
func (s *soundtrack) start(latest time.Duration) time.Duration {
	for _, track := range s.tracks {
		if ticks := track.stream.StartTime(); ticks != astiav.NoPtsValue {
			latest = min(latest, time.Duration(astiav.RescaleQ(ticks, track.stream.TimeBase(), nanoseconds)))
		}
	}
	return latest
}

// readUntil lends use each packet, with times in nanoseconds, up to the first that starts at limit or later.
func (s *soundtrack) readUntil(limit time.Duration, use func(*soundTrack, *astiav.Packet) error) error {
	for packet := s.container.packet; s.next() && time.Duration(packet.Pts()) < limit; {
		track := s.held
		s.held = nil
		if err := use(track, packet); err != nil {
			return err
		}
	}
	return nil
}

// next reports whether there is another packet. A file that is cut short is for its video to report.
func (s *soundtrack) next() bool {
	for packet := s.container.packet; s.held == nil; {
		if len(s.tracks) == 0 || s.container.readAny() != nil {
			return false
		}
		for _, track := range s.tracks {
			if track.stream.Index() == packet.StreamIndex() && packet.Size() > 0 && track.place(packet) {
				s.held = track
			}
		}
	}
	return true
}

// place gives a packet a time later than the last, as timer does for pictures, or reports that it has none.
func (t *soundTrack) place(packet *astiav.Packet) bool {
	at := t.end
	if packet.Dts() != astiav.NoPtsValue {
		at = time.Duration(packet.Dts()) + t.shift
	}
	if t.started && t.last-at > maxStepBack {
		t.shift, at = t.shift+t.end-at, t.end
	}
	if t.started && at < t.last+tick {
		return false
	}
	t.started, t.last, t.end = true, at, at+max(time.Duration(packet.Duration()), tick)
	packet.SetPts(int64(at))
	packet.SetDts(int64(at))
	return true
}

func (s *soundtrack) close() { s.container.close() }
