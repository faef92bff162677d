package rtsp

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

// record runs a stream with a listener, until it ends or has given most of a clapper's sound.
func record(t *testing.T, stream codec.Stream) (units []codec.AccessUnit, sounds []codec.Sound) {
	ctx, stop := context.WithTimeout(t.Context(), cameratest.Deadline)
	defer stop()
	_ = stream(codec.WithListener(ctx, func(sound codec.Sound) {
		if sounds = append(sounds, sound); sound.PTS-sounds[0].PTS > 1600*time.Millisecond {
			stop()
		}
	}), func(unit codec.AccessUnit) { units = append(units, unit) })
	require.NotEmpty(t, sounds)
	return units, sounds
}

// beepOf finds the first sound that is not silence, which compresses to almost nothing or is all one value.
func beepOf(t *testing.T, sounds []codec.Sound) time.Duration {
	for _, sound := range sounds {
		if sound.Format.Codec == codec.AAC || sound.Format.Codec == codec.Opus {
			if len(sound.Data) > 60 {
				return sound.PTS
			}
		} else if at := slices.IndexFunc(sound.Data, func(b byte) bool { return b&0x70 != sounds[0].Data[0]&0x70 }); at >= 0 {
			return sound.PTS + time.Duration(at)*time.Second/time.Duration(sound.Format.Rate)
		}
	}
	require.FailNow(t, "there is no beep")
	return 0
}

func TestPushedSoundIsOnThePicturesClock(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ options, transport string }{
		codec.AAC:   {"-c:a aac -ar 44100", "tcp"},
		codec.Opus:  {"-c:a libopus", "udp"},
		codec.ALaw:  {"-c:a pcm_alaw -ar 8000", "udp"},
		codec.MuLaw: {"-c:a pcm_mulaw -ar 16000", "tcp"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, clapper := listen(t), cameratest.Clapper(t, "clapper.mkv", c.options)
			require.NoError(t, push(t, clapper, c.transport, PublishURL(server.hostPort, cameraName, cameraKey), "-readrate", "4").Run())
			units, sounds := record(t, <-server.streams)
			assert.Equal(t, name, sounds[0].Format.Codec)
			assert.InDelta(t, cameratest.ClapAt.Seconds(), (beepOf(t, sounds) - units[0].PTS).Seconds(), 0.06)
		})
	}
}

func TestPullTakesSoundOnlyForAListener(t *testing.T) {
	t.Parallel()
	clip := cameratest.Encode(t, codec.H264)
	format := &codec.SoundFormat{Codec: codec.Opus}
	address := listen(t).admit(Reading{Sound: true, Stream: func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		return replay(clip, 10*time.Millisecond, nil)(ctx, func(unit codec.AccessUnit) {
			deliver(unit)
			// Its one frame of 40 ms says which picture it is 200 ms ahead of.
			codec.Listener(ctx)(codec.Sound{Data: []byte{0x10, byte(unit.PTS / cameratest.Interval)}, PTS: unit.PTS + 200*time.Millisecond, Format: format})
		})
	}})
	target, err := parseAddress(address)
	require.NoError(t, err)
	for _, udp := range []bool{false, true} {
		_, sounds := record(t, (&connection{target: target, udp: udp}).run)
		last := sounds[len(sounds)-1]
		assert.InDelta(t, 0.2, (last.PTS - time.Duration(last.Data[1])*cameratest.Interval).Seconds(), 0.035)
	}

	deaf := &connection{target: target}
	cameratest.Record(t, func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		return deaf.run(ctx, func(unit codec.AccessUnit) {
			assert.Zero(t, deaf.settingUp.index, "the sound's track was set up")
			deliver(unit)
		})
	}).Await(1)
}

func TestACameraThatRefusesItsSoundStillPlays(t *testing.T) {
	clip := cameratest.Encode(t, codec.H264)
	stream := pull(t, "rtsp://"+playing(clip, &camera{}).Start(t)+"/live", "", "")
	cameratest.Record(t, func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		return stream(codec.WithListener(ctx, func(codec.Sound) { t.Error("unexpected sound") }), deliver)
	}).Await(len(clip))
}

func TestSoundInDescriptions(t *testing.T) {
	for text, want := range map[string]*codec.SoundFormat{
		"m=audio 0 RTP/AVP 8": {Codec: codec.ALaw, Rate: 8000, Channels: 1},
		"m=audio 0 RTP/AVP 0 101\na=rtpmap:101 telephone-event/8000":                       {Codec: codec.MuLaw, Rate: 8000, Channels: 1},
		"m=audio 0 RTP/AVP 97\na=rtpmap:97 PCMA/16000/2":                                   {Codec: codec.ALaw, Rate: 16000, Channels: 2},
		"m=audio 0 RTP/AVP 97\na=rtpmap:97 mpeg4-generic/16000\na=fmtp:97 Config=1408abcd": {Codec: codec.AAC, Rate: 16000, Channels: 1, Extra: []byte{0x14, 0x08, 0xab, 0xcd}},
		"m=audio 0 RTP/AVP 97\na=rtpmap:97 MPEG4-GENERIC/48000/2":                          {Codec: codec.AAC, Rate: 48000, Channels: 2, Extra: []byte{0x11, 0x90}},
		"m=audio 0 RTP/AVP 97\na=rtpmap:97 G726-32/8000":                                   nil,
		"m=application 0 RTP/AVP 0":                                                        nil,
	} {
		_, format := parseSDP([]byte(text)).sound()
		assert.Equal(t, want, format, text)
	}
}
