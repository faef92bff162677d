package rtc

import (
	"context"
	"encoding/json"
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
	"github.com/mobilestorm/mobilestorm/codec/play"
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

// caption is the data channel's message, one for each picture. Each stands alone, so the channel need
// be neither ordered nor reliable. web/ui/src/media/captions.ts reads it.
type caption struct {
	// RTP is the picture's timestamp as this viewer sees it.
	RTP uint32 `json:"rtp"`
	play.Caption
}

// Watch answers a WHEP offer, if admit gives a viewing for what it can play. ctx covers only the answering.
func (s *Server) Watch(ctx context.Context, offer string, admit func(play.Player) (play.Viewing, error)) (id, answer string, err error) {
	parsed, err := parseOffer(offer, sdp.DirectionSendOnly)
	if err != nil {
		return "", "", err
	}
	viewing, err := admit(playerOf(parsed.formats))
	if err != nil {
		return "", "", err
	}
	session, err := newSession(s.network.settings, parsed.formats, configureSending)
	if err != nil {
		return "", "", err
	}
	v := &viewer{
		session: session, offer: parsed, opened: make(chan struct{}), epoch: time.Now(), epochTicks: rand.Uint32(),
		video: track{kind: webrtc.RTPCodecTypeVideo}, sound: track{kind: webrtc.RTPCodecTypeAudio},
	}
	senders, err := v.addTracks()
	if err != nil {
		session.close()
		return "", "", err
	}
	markOpened := sync.OnceFunc(func() { close(v.opened) })
	session.peer.OnDataChannel(func(channel *webrtc.DataChannel) {
		channel.OnOpen(func() {
			v.channel.Store(channel)
			markOpened()
		})
	})
	if answer, err = s.accept(ctx, session, parsed, func() {
		for _, sender := range senders {
			s.running.Go(func() { drain(sender.Read) })
		}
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
	session      *session
	offer        offer
	video, sound track
	channel      atomic.Pointer[webrtc.DataChannel]
	opened       chan struct{}

	epoch      time.Time
	epochTicks uint32
	lastAt     time.Time
	// primerDue is when the next picture of the past may go.
	primerDue time.Time

	// Of the current GOP.
	format      *format
	orientation codec.Orientation
}

// addTracks adds sound whenever the offer has room for it, since it may be turned on at any time.
func (v *viewer) addTracks() (senders []*webrtc.RTPSender, err error) {
	tracks := []*track{&v.video}
	if v.offer.sound {
		tracks = append(tracks, &v.sound)
	}
	for _, t := range tracks {
		sender, err := v.session.peer.AddTrack(t)
		if err != nil {
			return nil, fmt.Errorf("add the %s track: %w", t.kind, err)
		}
		senders = append(senders, sender)
	}
	return senders, nil
}

func (v *viewer) play(viewing play.Viewing) {
	ctx := v.session.ctx
	if v.offer.dataChannel {
		select {
		case <-v.opened:
		case <-time.After(channelPatience):
		case <-ctx.Done():
			return
		}
	}
	if v.video.writer == nil {
		v.session.end(badOffer("its video track cannot receive"))
		return
	}
	v.session.end(viewing(ctx, v.show))
}

func (v *viewer) show(cue play.Cue) {
	if cue.Sound != nil {
		v.sendSound(*cue.Sound)
		return
	}
	if cue.Past {
		// The past is fast-forwarded, and stamped with the time at which it is sent. With its own times
		// it would look late, and the browser would keep that much delay for good.
		time.Sleep(time.Until(v.primerDue))
		cue.At = time.Now()
		v.primerDue = cue.At.Add(max(time.Duration(cue.Size())*time.Second/primerRate, leastInterval))
	}
	v.sendPicture(cue)
}

// sendSound keeps the sound's own clock, which has no gaps. Sender reports tie that to the pictures'.
func (v *viewer) sendSound(sound codec.Sound) {
	if v.sound.writer != nil {
		v.sound.write(v.sound.firstType, v.epochTicks+rtpvideo.TicksAt(sound.PTS, codec.OpusRate), [][]byte{sound.Data})
	}
}

func (v *viewer) sendPicture(picture play.Cue) {
	if unit := picture.Unit; unit.Key {
		v.format, v.orientation = choose(v.offer.formats, unit), unit.Format.Orientation
	}
	if v.lastAt = v.lastAt.Add(leastInterval); picture.At.After(v.lastAt) {
		v.lastAt = picture.At
	}
	timestamp := v.epochTicks + rtpvideo.Ticks(v.lastAt.Sub(v.epoch))

	// The caption goes first, so that it is there when its picture is shown.
	if channel := v.channel.Load(); channel != nil && channel.BufferedAmount() < maxBacklog {
		if message, err := json.Marshal(caption{timestamp, picture.Caption(v.orientation)}); err == nil {
			_ = channel.SendText(string(message)) // The picture then plays without boxes.
		}
	}
	if v.format != nil {
		v.video.write(v.format.PayloadType, timestamp, rtpvideo.Payloads(v.format.codec, picture.Unit.Data))
	}
}
