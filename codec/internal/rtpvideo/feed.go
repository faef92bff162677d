// Package rtpvideo turns RTP packets into access units and sound, and back, for RTSP and WebRTC alike.
package rtpvideo

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// queueLength holds about 10 MB of video between the network and the goroutine that runs the stream.
const queueLength = 8192

// Track describes the video that a Feed receives.
type Track struct {
	// Codec is codec.H264, codec.H265 or codec.VP8.
	Codec string
	// ParameterSets came out of band. Junk among them is ignored.
	ParameterSets [][]byte
	// Patience is how long to wait for a missing packet. Zero says that the transport keeps order.
	Patience time.Duration
	// RequestKey asks for a key unit, where the sender can be asked. Only WebRTC senders can, and
	// their marker bits are trusted from the start.
	RequestKey func()
	// Sound describes the track that goes with the video, if there is one. AAC is needed for that codec.
	Sound *codec.SoundFormat
	AAC   AACHeader
	// Source names the sender in the log.
	Source string
}

// Feed carries one connection's packets from the network to a codec.Stream.
type Feed struct {
	track   Track
	packets chan incoming
	// The latest sender reports.
	videoReport, soundReport atomic.Pointer[rtcp.SenderReport]

	endOnce sync.Once
	ended   chan struct{}
	reason  error
}

type incoming struct {
	packet *rtp.Packet
	sound  bool
}

// NewFeed makes a Feed that queues packets until its Stream runs.
func NewFeed(track Track) *Feed {
	return &Feed{track: track, packets: make(chan incoming, queueLength), ended: make(chan struct{})}
}

// Push hands over a packet. When the queue is full an ordered transport is made to wait. Any other
// may share its socket between cameras, so its packet is dropped.
func (f *Feed) Push(packet *rtp.Packet) { f.push(incoming{packet: packet}) }

// PushSound is Push for the track of sound.
func (f *Feed) PushSound(packet *rtp.Packet) { f.push(incoming{packet: packet, sound: true}) }

// ReportVideo hands over a sender report of the video. With those of the sound, it keeps the two in step.
func (f *Feed) ReportVideo(report *rtcp.SenderReport) { f.videoReport.Store(report) }

// ReportSound hands over a sender report of the sound.
func (f *Feed) ReportSound(report *rtcp.SenderReport) { f.soundReport.Store(report) }

func (f *Feed) push(packet incoming) {
	select {
	case f.packets <- packet:
		return
	default:
	}
	if f.track.Patience == 0 {
		select {
		case f.packets <- packet:
		case <-f.ended:
		}
	}
}

// End says why the connection is over. What was pushed is still delivered. The first reason counts.
func (f *Feed) End(reason error) {
	f.endOnce.Do(func() {
		f.reason = reason
		close(f.ended)
	})
}

// Stream is a codec.Stream that may be run once.
func (f *Feed) Stream(ctx context.Context, deliver func(codec.AccessUnit)) error {
	sound := listener{format: f.track.Sound, hear: codec.Listener(ctx)}
	assembler := newAssembler(f.track, func(unit codec.AccessUnit) {
		sound.sync.notePicture(unit.DTS, time.Now())
		deliver(unit)
	})
	if sound.format != nil && sound.hear != nil {
		sound.syntax = newSoundSyntax(sound.format, f.track.AAC)
		sound.sync = lipSync{rate: sound.format.Rate, pictures: &assembler.clock.counter}
	}
	order := sequencer{patience: f.track.Patience, next: assembler.add}
	take := func(next incoming, now time.Time) {
		if !next.sound {
			order.add(next.packet, now)
		} else if sound.syntax != nil {
			sound.add(next.packet, now, senderReports{f.videoReport.Load(), f.soundReport.Load()})
		}
	}
	report := time.NewTicker(time.Second)
	defer report.Stop()
	reportLoss := func() {
		assembler.seen.Lost = order.lost
		assembler.restart = assembler.seen.Report(ctx)
		assembler.seen = codec.Reception{}
		if order.lost+assembler.dropped > 0 {
			slog.Warn("video was lost on its way from the camera; check its network, or use RTSP over TCP",
				"source", f.track.Source, "packets", order.lost, "pictures", assembler.dropped)
			order.lost, assembler.dropped = 0, 0
		}
	}

	for ended, over := f.ended, (<-chan time.Time)(nil); ; {
		var overdue <-chan time.Time
		if deadline, waiting := order.deadline(); waiting && len(f.packets) == 0 {
			overdue = time.After(time.Until(deadline))
		}
		select {
		case packet := <-f.packets:
			take(packet, time.Now())
		case <-overdue:
			order.skipGap()
		case <-report.C:
			reportLoss()
		case <-ended:
			// A goodbye over TCP can overtake the last datagrams.
			ended, over = nil, time.After(f.track.Patience)
		case now := <-over:
			for range len(f.packets) {
				take(<-f.packets, now)
			}
			order.flush()
			assembler.flush()
			reportLoss()
			return f.reason
		case <-ctx.Done():
			f.End(ctx.Err())
			return context.Cause(ctx)
		}
	}
}
