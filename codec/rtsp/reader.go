package rtsp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/ntp"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

const (
	videoPayloadType, soundPayloadType = 96, 97
	// maxSound is what fits in a datagram.
	maxSound = 1460
	// firstPictureWithin lets a renderer start, or a long GOP end.
	firstPictureWithin = 15 * time.Second
	// readerQueue, in units and sounds, and writeQueue, in packets, each hold a long GOP that is sent
	// at once to a new reader. A reader that fills either is cut off, and may connect again.
	readerQueue = 4096
	writeQueue  = 8192
	// sendRate, in bytes a second, keeps such a GOP from overflowing a reader's UDP socket.
	sendRate = 10 << 20
)

var (
	errTooSlow   = errors.New("the reader fell behind")
	errNoPicture = errors.New("the camera has no picture")
)

// Reading is what one reader is to get.
type Reading struct {
	// Stream is run once, for this reader alone. Its end cuts the reader off, and its context ends
	// when the reader goes. Units that share their Data between readers are packetised once.
	Stream codec.Stream
	// Sound adds a track for the Opus that the stream gives its listener.
	Sound bool
}

// ReadGate decides what a reader of a path gets; an error refuses it.
type ReadGate func(path, key string) (Reading, error)

// reader plays one Reading to one client. Each has its own RTP session, so it starts at a key unit.
type reader struct {
	ctx  context.Context
	stop context.CancelCauseFunc
	// queue holds codec.AccessUnit and codec.Sound.
	queue chan any
	// playing is closed once the client has asked for the video.
	playing chan struct{}

	stream       *gortsplib.ServerStream
	codec        string
	video, sound *outgoing
	// The stream's clock read origin at the moment epoch.
	origin time.Duration
	epoch  time.Time
	sentBy time.Time
}

// outgoing is one track of a reader.
type outgoing struct {
	media  *description.Media
	header rtp.Header
	// zero is the RTP timestamp of the stream's origin.
	zero uint32
}

func newOutgoing(kind description.MediaType, f format.Format) *outgoing {
	return &outgoing{
		media:  &description.Media{Type: kind, Formats: []format.Format{f}},
		header: rtp.Header{Version: 2, PayloadType: f.PayloadType(), SequenceNumber: uint16(rand.Uint32())},
		zero:   rand.Uint32(),
	}
}

// startReader runs a reading until its first key unit, which says how to describe it.
func (h *handler) startReader(reading Reading) (*reader, error) {
	r := &reader{queue: make(chan any, readerQueue), playing: make(chan struct{})}
	r.ctx, r.stop = context.WithCancelCause(h.closing)
	h.running.Go(func() { r.receive(reading) })

	key, err := r.awaitKey()
	if err == nil {
		err = r.describe(h.server, key, reading.Sound)
	}
	if err != nil {
		r.stop(err)
		return nil, err
	}
	h.running.Go(func() {
		defer r.stream.Close()
		r.stop(r.play(key))
	})
	return r, nil
}

func (r *reader) receive(reading Reading) {
	enqueue := func(item any) {
		select {
		case r.queue <- item:
		default:
			r.stop(errTooSlow)
		}
	}
	ctx := r.ctx
	if reading.Sound {
		ctx = codec.WithListener(ctx, func(sound codec.Sound) { enqueue(sound) })
	}
	r.stop(reading.Stream(ctx, func(unit codec.AccessUnit) { enqueue(unit) }))
}

func (r *reader) awaitKey() (codec.AccessUnit, error) {
	for late := time.After(firstPictureWithin); ; {
		select {
		case item := <-r.queue:
			if unit, _ := item.(codec.AccessUnit); unit.Key && unit.Format != nil {
				return unit, nil
			}
		case <-late:
			return codec.AccessUnit{}, errNoPicture
		case <-r.ctx.Done():
			return codec.AccessUnit{}, context.Cause(r.ctx)
		}
	}
}

func (r *reader) describe(server *gortsplib.Server, key codec.AccessUnit, withSound bool) error {
	video := rtpvideo.Describe(key, videoPayloadType)
	if video == nil {
		return fmt.Errorf("RTSP cannot carry %s video", key.Format.Codec)
	}
	r.codec, r.origin, r.epoch = key.Format.Codec, key.PTS, time.Now()
	r.video = newOutgoing(description.MediaTypeVideo, video)
	session := &description.Session{Title: "Mobile Storm", Medias: []*description.Media{r.video.media}}
	if withSound {
		r.sound = newOutgoing(description.MediaTypeAudio, &format.Opus{PayloadTyp: soundPayloadType, ChannelCount: 2})
		session.Medias = append(session.Medias, r.sound.media)
	}
	r.stream = &gortsplib.ServerStream{Server: server, Desc: session}
	return r.stream.Initialize()
}

func (r *reader) play(key codec.AccessUnit) error {
	select {
	case <-r.playing:
	case <-r.ctx.Done():
		return nil
	}
	err := r.reportOrigin()
	for item := any(key); err == nil && r.ctx.Err() == nil; {
		err = r.send(item)
		select {
		case item = <-r.queue:
		case <-r.ctx.Done():
		}
	}
	return err
}

// reportOrigin comes before any packet, or a player would start every track at its own first one.
func (r *reader) reportOrigin() error {
	for _, track := range []*outgoing{r.video, r.sound} {
		if track == nil {
			continue
		}
		ssrc := r.stream.Stats().Medias[track.media].Formats[track.media.Formats[0]].LocalSSRC
		report := &rtcp.SenderReport{SSRC: ssrc, NTPTime: ntp.Encode(r.epoch), RTPTime: track.zero}
		if err := r.stream.WritePacketRTCP(track.media, report); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) send(item any) error {
	switch item := item.(type) {
	case codec.AccessUnit:
		if item.Format != nil && item.Format.Codec != r.codec {
			return errors.New("the camera changed its codec")
		}
		return r.write(r.video, item.PTS, rtpvideo.Payloads(r.codec, item.Data))
	case codec.Sound:
		if item.Format.Codec == codec.Opus && item.PTS >= r.origin && len(item.Data) <= maxSound {
			return r.write(r.sound, item.PTS, [][]byte{item.Data})
		}
	}
	return nil
}

func (r *reader) write(track *outgoing, pts time.Duration, payloads [][]byte) error {
	track.header.Timestamp = track.zero + rtpvideo.TicksAt(pts-r.origin, track.media.Formats[0].ClockRate())
	for i, payload := range payloads {
		r.pace(len(payload))
		track.header.SequenceNumber++
		track.header.Marker = track == r.video && i == len(payloads)-1
		packet := &rtp.Packet{Header: track.header, Payload: payload}
		if err := r.stream.WritePacketRTPWithNTP(track.media, packet, r.epoch.Add(pts-r.origin)); err != nil {
			return err
		}
	}
	return nil
}

// pace allows bursts of a few milliseconds, since no sleep is shorter than that.
func (r *reader) pace(bytes int) {
	if ahead := time.Until(r.sentBy); ahead < 0 {
		r.sentBy = time.Now()
	} else if ahead > 4*time.Millisecond {
		time.Sleep(ahead)
	}
	r.sentBy = r.sentBy.Add(time.Duration(bytes) * time.Second / sendRate)
}
