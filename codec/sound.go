package codec

import (
	"context"
	"time"
)

// Codecs of the sound that cameras send. Files may use any other name that FFmpeg knows.
const (
	Opus  = "opus"
	AAC   = "aac"
	ALaw  = "pcm_alaw"
	MuLaw = "pcm_mulaw"
)

// OpusRate is the rate of Opus's clock, whatever was recorded (RFC 7587, section 4.1).
const OpusRate = 48000

// SoundFormat is what a decoder of sound must know.
type SoundFormat struct {
	// Codec is FFmpeg's name for the codec.
	Codec string
	// Rate is in samples a second.
	Rate, Channels int
	// Extra is codec set-up that is not in the stream, such as AAC's AudioSpecificConfig.
	Extra []byte
}

// Sound is one compressed packet of sound. It is never changed once it has been handed on.
// It is no [AccessUnit], so it cannot enter a topology or reach a node.
type Sound struct {
	Data []byte
	// PTS is when it starts, on the clock of the pictures that it came with.
	PTS    time.Duration
	Format *SoundFormat
}

type listenerKey struct{}

// WithListener asks a [Stream] that is run with the returned context for its sound. hear is called
// only after the first unit and never at the same time as deliver, and must not block.
func WithListener(ctx context.Context, hear func(Sound)) context.Context {
	return context.WithValue(ctx, listenerKey{}, hear)
}

// Listener returns where a [Stream] should send its sound, or nil if none is wanted.
func Listener(ctx context.Context) func(Sound) {
	hear, _ := ctx.Value(listenerKey{}).(func(Sound))
	return hear
}
