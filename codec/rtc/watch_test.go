package rtc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
	"github.com/mobilestorm/mobilestorm/codec/play"
)

func nothingToView(play.Player) (play.Viewing, error) {
	return func(ctx context.Context, _ func(play.Cue)) error {
		<-ctx.Done()
		return ctx.Err()
	}, nil
}

// screen is a peer that watches.
type screen struct {
	*peer
	id       string
	live     chan play.Cue
	viewing  chan context.Context
	packets  chan *rtp.Packet
	captions chan caption
}

func watch(t *testing.T, server *Server, p *peer, withChannel bool, primer []play.Cue) *screen {
	s := &screen{
		peer: p, live: make(chan play.Cue, 100), viewing: make(chan context.Context, 1),
		packets: make(chan *rtp.Packet, 10000), captions: make(chan caption, 1000),
	}
	p.add(t, webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverDirectionRecvonly)
	p.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			s.packets <- packet
		}
	})
	opened := make(chan struct{})
	if withChannel {
		channel, err := p.CreateDataChannel("captions", nil)
		require.NoError(t, err)
		channel.OnMessage(func(message webrtc.DataChannelMessage) {
			var c caption
			assert.NoError(t, json.Unmarshal(message.Data, &c))
			s.captions <- c
		})
	}
	viewing := func(ctx context.Context, show func(play.Cue)) error {
		s.viewing <- ctx
		<-opened
		for _, cue := range primer {
			cue.Past = true
			show(cue)
		}
		for {
			select {
			case cue, open := <-s.live:
				if !open {
					return errors.New("cut off")
				}
				show(cue)
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	id, answer, err := server.Watch(t.Context(), p.offer(t), func(play.Player) (play.Viewing, error) { return viewing, nil })
	require.NoError(t, err)
	defer close(opened)
	s.id = id
	p.connect(t, answer)
	// On a busy machine either end may be ready well after the other.
	require.Eventually(t, func() bool {
		return p.SCTP().Transport().State() == webrtc.DTLSTransportStateConnected && (!withChannel || server.hasOpenChannel(id))
	}, cameratest.Deadline, time.Millisecond)
	return s
}

func (s *Server) hasOpenChannel(id string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, stats := range s.sessions[id].peer.GetStats() {
		if channel, ok := stats.(webrtc.DataChannelStats); ok && channel.State == webrtc.DataChannelStateOpen {
			return true
		}
	}
	return false
}

// pictures makes a clip due from start on, each with its number as its overlay.
func pictures(clip []codec.AccessUnit, start time.Time) (made []play.Cue) {
	for i, unit := range clip {
		made = append(made, play.Cue{Unit: unit, At: start.Add(time.Duration(i) * cameratest.Interval), Overlay: fmt.Appendf(nil, "{\"frame\":%d}\n", i)})
	}
	return made
}

func (s *screen) play(pictures []play.Cue) {
	for _, picture := range pictures {
		s.live <- picture
	}
}

// expect checks that the next packets are exactly a clip's, and returns each picture's timestamp.
func (s *screen) expect(t *testing.T, format webrtc.RTPCodecParameters, clip []codec.AccessUnit) (timestamps []uint32) {
	t.Helper()
	for _, unit := range clip {
		payloads := rtpvideo.Pack(clip[0].Format.Codec, unit.Data)
		for i, payload := range payloads {
			packet := await(t, s.packets)
			require.Equal(t, payload, packet.Payload)
			require.EqualValues(t, format.PayloadType, packet.PayloadType)
			if require.Equal(t, i == len(payloads)-1, packet.Marker); packet.Marker {
				timestamps = append(timestamps, packet.Timestamp)
			}
		}
	}
	return timestamps
}

func TestAViewerGetsThePrimerThenLivePicturesWithTheirCaptions(t *testing.T) {
	t.Parallel()
	clip := cameratest.Encode(t, codec.H264)
	const primed, late, future = 7, 12, time.Hour
	all := pictures(clip, time.Now().Add(future))
	for i := range primed {
		all[i].At = time.Now().Add(time.Duration(i-primed) * time.Hour)
	}
	all[late].Overlay = nil
	screen := watch(t, serve(t), newPeer(t, webrtc.NetworkTypeUDP4, vp8, baseline, high), true, all[:primed])
	screen.play(all[primed:])

	timestamps := screen.expect(t, high, clip)
	assert.Less(t, timestamps[primed-1]-timestamps[0], rtpvideo.Ticks(time.Minute), "the primer keeps its own pace")
	for i, timestamp := range timestamps {
		want := caption{timestamp, play.Caption{Result: fmt.Appendf(nil, `{"frame":%d}`, i)}}
		if i == late {
			want.Result = nil
		}
		assert.Equal(t, want, await(t, screen.captions))
		if i > primed {
			assert.InDelta(t, rtpvideo.Ticks(cameratest.Interval), timestamp-timestamps[i-1], 1)
		} else if i > 0 {
			assert.Positive(t, int32(timestamp-timestamps[i-1]))
		}
	}
}

func TestAPlainViewerFollowsTheCameraFromCodecToCodec(t *testing.T) {
	t.Parallel()
	for _, network := range []webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeTCP4} {
		screen := watch(t, serve(t), newPeer(t, network, vp8, baseline, h265), false, nil)
		for name, format := range map[string]webrtc.RTPCodecParameters{codec.H264: baseline, codec.VP8: vp8, codec.H265: h265} {
			gop := cameratest.Encode(t, name)[:cameratest.GOP]
			screen.play(pictures(gop, time.Now()))
			screen.expect(t, format, gop)
		}
	}
}

func TestAViewerGetsLostPacketsAgain(t *testing.T) {
	t.Parallel()
	gop := cameratest.Encode(t, codec.H264)[:cameratest.GOP]
	screen := watch(t, serve(t), newPeer(t, webrtc.NetworkTypeUDP4, baseline), false, nil)
	screen.play(pictures(gop, time.Now()))
	screen.expect(t, baseline, gop)

	screen.socket.losing.Store(true)
	screen.play(pictures(gop, time.Now()))
	var seen []uint16
	for len(seen) < 25 || int(seen[24]-seen[0]) != 24 {
		seen = append(seen, await(t, screen.packets).SequenceNumber)
		slices.Sort(seen)
		seen = slices.Compact(seen)
	}
	assert.GreaterOrEqual(t, screen.socket.lost.Load(), int32(2))
}

func TestAnOfferSaysWhatItsViewerCanPlay(t *testing.T) {
	t.Parallel()
	server := serve(t)
	playerFor := func(formats ...webrtc.RTPCodecParameters) (player play.Player) {
		offer := newPeer(t, webrtc.NetworkTypeUDP4, formats...).add(t, webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverDirectionRecvonly).offer(t)
		_, _, err := server.Watch(t.Context(), offer, func(p play.Player) (play.Viewing, error) {
			player = p
			return nil, play.ErrUnplayable
		})
		require.ErrorIs(t, err, play.ErrUnplayable)
		return player
	}
	assert.Equal(t, codec.VP8, playerFor(h265, vp8).Codec)
	assert.Empty(t, playerFor(h265).Codec)

	player, good := playerFor(vp8, baseline), cameratest.Encode(t, codec.H264)[0]
	assert.Equal(t, codec.H264, player.Codec)
	assert.True(t, player.Plays(play.Cue{Unit: good}))
	for name, key := range map[string]play.Cue{
		"B-frames":      {Unit: good, Reordered: true},
		"H.265":         {Unit: cameratest.Encode(t, codec.H265)[0]},
		"4:2:2":         {Unit: cameratest.Encode(t, codec.H264, "-pix_fmt", "yuv422p")[0]},
		"intra refresh": {Unit: cameratest.Encode(t, codec.H264, "-intra-refresh", "1")[cameratest.GOP]},
	} {
		assert.False(t, player.Plays(key), name)
	}
}

func TestAViewerWithRoomForSoundGetsItOnItsOwnClock(t *testing.T) {
	t.Parallel()
	p := newPeer(t, webrtc.NetworkTypeUDP4, baseline).add(t, webrtc.RTPCodecTypeAudio, webrtc.RTPTransceiverDirectionRecvonly)
	screen := watch(t, serve(t), p, false, nil)
	for i := range 3 {
		screen.live <- play.Cue{Sound: &codec.Sound{Data: []byte{byte(i)}, PTS: 100*time.Hour + time.Duration(i)*20*time.Millisecond}}
	}
	first := await(t, screen.packets)
	for i := 1; i < 3; i++ {
		packet := await(t, screen.packets)
		assert.Equal(t, []byte{byte(i)}, packet.Payload)
		assert.EqualValues(t, 109, packet.PayloadType)
		assert.EqualValues(t, 960*i, packet.Timestamp-first.Timestamp)
	}
}

func TestAViewersSessionAndViewingEndTogether(t *testing.T) {
	t.Parallel()
	server := serve(t)
	for _, end := range []func(*screen){
		func(s *screen) { assert.True(t, server.Hangup(s.id)) },
		func(s *screen) { close(s.live) },
		func(s *screen) { assert.NoError(t, s.Close()) },
		func(*screen) { server.Close() },
	} {
		screen := watch(t, server, newPeer(t, webrtc.NetworkTypeUDP4, vp8), true, nil)
		viewing := await(t, screen.viewing)
		require.NoError(t, viewing.Err())
		end(screen)
		await(t, viewing.Done())
	}
}
