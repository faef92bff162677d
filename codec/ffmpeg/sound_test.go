package ffmpeg

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asticode/go-astiav"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

const opusFrame = 20 * time.Millisecond

// beeps returns when Opus goes from silence, which compresses to almost nothing, to sound.
func beeps(sounds []codec.Sound) (at []float64) {
	for _, sound := range sounds {
		if len(sound.Data) > 60 && (len(at) == 0 || sound.PTS.Seconds() > at[len(at)-1]+1) {
			at = append(at, sound.PTS.Seconds())
		}
	}
	return at
}

func TestSoundBecomesOpusOnTheSameClock(t *testing.T) {
	for name, options := range map[string]string{codec.AAC: "-c:a aac -ar 44100", codec.MuLaw: "-c:a pcm_mulaw -ar 8000"} {
		soundtrack, err := openSoundtrack(cameratest.Clapper(t, "clapper.mov", options))
		require.NoError(t, err)
		parameters := soundtrack.tracks[0].stream.CodecParameters()
		format := &codec.SoundFormat{Codec: name, Rate: parameters.SampleRate(), Channels: 1, Extra: parameters.ExtraData()}
		var sounds []codec.Sound
		require.NoError(t, soundtrack.readUntil(math.MaxInt64, func(_ *soundTrack, packet *astiav.Packet) error {
			sounds = append(sounds, codec.Sound{Data: packet.Data(), PTS: time.Duration(packet.Pts()), Format: format})
			return nil
		}))
		soundtrack.close()
		sounds = slices.Delete(sounds, 2, 4) // Lost on the way.

		var converter OpusConverter
		var opus []codec.Sound
		for _, clock := range []time.Duration{time.Hour, time.Minute} {
			for _, sound := range sounds {
				sound.PTS += clock
				converted, err := converter.Convert(sound)
				require.NoError(t, err)
				opus = append(opus, converted...)
			}
			require.InDeltaSlice(t, []float64{(clock + cameratest.ClapAt).Seconds()}, beeps(opus), 0.03, name)
			for i := 2; i < len(opus); i++ {
				require.Equal(t, opusFrame, (opus[i].PTS - opus[i-1].PTS).Round(time.Millisecond), "%s, packet %d", name, i)
			}
			opus = nil
		}
	}
}

func TestLoopKeepsSoundInStepOverLaps(t *testing.T) {
	for name, options := range map[string]string{"as-it-is.mp4": "", "transcoded.ts": "-bf 2 -c:a mp2", "short-sound.mkv": "-af atrim=0:1"} {
		path := cameratest.Clapper(t, name, options)
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			var sounds []codec.Sound
			start := time.Now()
			err := Loop(path)(codec.WithListener(ctx, func(sound codec.Sound) {
				require.InDelta(t, time.Since(start).Seconds(), sound.PTS.Seconds(), 0.06, "it was not sent when due")
				require.True(t, len(sounds) == 0 || sound.PTS > sounds[len(sounds)-1].PTS)
				sounds = append(sounds, sound)
			}), func(unit codec.AccessUnit) { require.InDelta(t, time.Since(start).Seconds(), unit.PTS.Seconds(), 0.03) })
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.InDeltaSlice(t, []float64{0.6, 2.6, 4.6}, beeps(sounds), 0.04, name)
		})
	}
}
