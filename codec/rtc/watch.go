package rtc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

const (
	// channelPatience is how long the first picture waits for the data channel that carries its boxes.
	channelPatience = 300 * time.Millisecond
	// primerRate, in bytes a second, is quick but leaves Wi-Fi and the viewer's socket able to keep up.
	primerRate = 5 << 20
	// leastInterval keeps pictures apart, since browsers schedule them in whole milliseconds.
	leastInterval = 2 * time.Millisecond
	// maxBacklog of unsent captions is far more than could still arrive before their pictures.
	maxBacklog = 256 << 10
)

var errCutOff = errors.New("the viewer was cut off")

// Picture is a unit on its way to viewers.
type Picture struct {
	Unit codec.AccessUnit
	// At is when it is due on screen.
	At time.Time
	// Overlay is its result as one JSON line, or nil if that is late.
	Overlay []byte
}

// Viewing supplies one viewer, from when it has connected until ctx ends. primer is the current GOP so
// far; if it is empty, live starts at a key unit. live gives each picture when it is due, and closes
// to cut the viewer off.
type Viewing func(ctx context.Context) (primer []Picture, live <-chan Picture)

// caption is the data channel's message, one for each picture. Each stands alone, so the channel need
// be neither ordered nor reliable. web/ui/src/media/captions.ts reads it.
type caption struct {
	// RTP is the picture's timestamp as this viewer sees it.
	RTP          uint32          `json:"rtp"`
	Result       json.RawMessage `json:"result,omitempty"`
	Mirror       bool            `json:"mirror,omitempty"`
	QuarterTurns int             `json:"quarter_turns,omitempty"`
	// Problem says why the video cannot be played, and what to change.
	Problem string `json:"problem,omitempty"`
}

// Watch answers a WHEP offer. ctx covers only the answering.
func (s *Server) Watch(ctx context.Context, offer string, viewing Viewing) (id, answer string, err error) {
	parsed, err := parseOffer(offer, sdp.DirectionSendOnly)
	if err != nil {
		return "", "", err
	}
	session, err := s.newSession(parsed.formats, configureSending)
	if err != nil {
		return "", "", err
	}
	v := &viewer{
		session: session, offer: parsed, payloads: &s.payloads,
		opened: make(chan struct{}), epoch: time.Now(), epochTicks: rand.Uint32(),
	}
	sender, err := session.peer.AddTrack(&v.track)
	if err != nil {
		session.close()
		return "", "", fmt.Errorf("add the video track: %w", err)
	}
	markOpened := sync.OnceFunc(func() { close(v.opened) })
	session.peer.OnDataChannel(func(channel *webrtc.DataChannel) {
		channel.OnOpen(func() {
			v.channel.Store(channel)
			markOpened()
		})
	})
	if answer, err = s.accept(ctx, session, parsed, func() {
		s.running.Go(func() { drain(sender.Read) })
		v.play(viewing)
	}); err != nil {
		return "", "", err
	}
	return session.id, answer, nil
}

// configureSending sends lost packets again.
func configureSending(_ *webrtc.MediaEngine, interceptors *interceptor.Registry) error {
	responder, err := nack.NewResponderInterceptor(nack.DisableCopy())
	if err != nil {
		return err
	}
	interceptors.Add(responder)
	return nil
}

type viewer struct {
	session  *session
	offer    offer
	payloads *payloadCache
	track    track
	channel  atomic.Pointer[webrtc.DataChannel]
	opened   chan struct{}

	epoch      time.Time
	epochTicks uint32
	lastAt     time.Time

	// Of the current GOP.
	format      *format
	orientation codec.Orientation
	problem     string
	lastPTS     time.Duration
	reordered   bool
}

func (v *viewer) play(viewing Viewing) {
	ctx := v.session.ctx
	defer v.session.end(errCutOff)
	if v.offer.dataChannel {
		select {
		case <-v.opened:
		case <-time.After(channelPatience):
		case <-ctx.Done():
			return
		}
	}
	if v.track.writer == nil {
		return // The offer's video track was not one that can receive.
	}

	// The primer is fast-forwarded, and stamped with the time at which it is sent. With its own times
	// it would look late, and the browser would keep that much delay for good.
	primer, live := viewing(ctx)
	due := time.Now()
	for _, picture := range primer {
		select {
		case <-time.After(time.Until(due)):
		case <-ctx.Done():
			return
		}
		picture.At = time.Now()
		v.send(picture)
		due = due.Add(max(time.Duration(len(picture.Unit.Data))*time.Second/primerRate, leastInterval))
	}
	for {
		select {
		case picture, open := <-live:
			if !open {
				return
			}
			v.send(picture)
		case <-ctx.Done():
			return
		}
	}
}

func (v *viewer) send(picture Picture) {
	v.follow(picture.Unit)
	if v.lastAt = v.lastAt.Add(leastInterval); picture.At.After(v.lastAt) {
		v.lastAt = picture.At
	}
	timestamp := v.epochTicks + rtpvideo.Ticks(v.lastAt.Sub(v.epoch))

	// The caption goes first, so that it is there when its picture is shown.
	if channel := v.channel.Load(); channel != nil && channel.BufferedAmount() < maxBacklog {
		if message, err := json.Marshal(caption{
			RTP: timestamp, Result: picture.Overlay, Problem: v.problem,
			Mirror: v.orientation.Mirror, QuarterTurns: v.orientation.QuarterTurns,
		}); err == nil {
			_ = channel.SendText(string(message)) // The picture then plays without boxes.
		}
	}
	if v.format != nil {
		v.track.write(v.format.PayloadType, timestamp, v.payloads.get(v.format.codec, picture.Unit.Data))
	}
}

// follow keeps up with the camera's format. A problem with B-frames lasts until a GOP has had none.
func (v *viewer) follow(unit codec.AccessUnit) {
	switch {
	case unit.Key && unit.Format != nil:
		v.format, v.problem = choose(v.offer.formats, unit)
		v.orientation = unit.Format.Orientation
		if v.reordered && v.problem == "" {
			v.problem = problemBFrames
		}
		v.reordered = false
	case unit.PTS < v.lastPTS:
		v.reordered = true
		if v.problem == "" {
			v.problem = problemBFrames
		}
	}
	v.lastPTS = unit.PTS
}
