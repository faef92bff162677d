package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// A connection may answer keepalives for ever and bring nothing, so it is the frames that are watched.
	firstFrameWithin = 20 * time.Second
	nextFrameWithin  = 5 * time.Second

	firstRetry = 500 * time.Millisecond
	lastRetry  = 5 * time.Second
	// Cameras lock an account after about five wrong passwords. One that is starting up may refuse a right one.
	firstLoginRetry = time.Minute
	lastLoginRetry  = 30 * time.Minute

	// publisherKeepsPlace stops two devices with one link from throwing each other off in turn,
	// and is short so that a phone whose Wi-Fi dropped soon gets back in.
	publisherKeepsPlace = 1500 * time.Millisecond
)

// ErrTaken is the refusal of a second publisher.
var ErrTaken = errors.New("another device is already sending this camera's video")

var (
	errCut    = errors.New("the publisher was disconnected")
	errRedial = errors.New("sound was turned on or off")
)

// publisher is the connection of a camera that pushes.
type publisher struct {
	cut context.CancelCauseFunc
}

// Vacant returns [ErrTaken] while a publisher is sending.
func (c *Camera) Vacant() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.publisher != nil && time.Since(c.status.lastUnit) < publisherKeepsPlace {
		return ErrTaken
	}
	return nil
}

// Publish takes a new publisher in place of any other. It does not wait.
func (c *Camera) Publish(stream codec.Stream) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.publisher != nil {
		c.publisher.cut(errCut)
	}
	ctx, cut := context.WithCancelCause(c.ctx)
	this := &publisher{cut}
	c.publisher = this
	receive := func() {
		defer cut(nil)
		// A publisher cannot be asked again later, so it is always listened to.
		err := c.receive(ctx, stream, true)
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.publisher == this {
			c.publisher, c.status.state = nil, api.CameraWaiting
			c.signal.noteError(err)
			c.log().Info("the publisher has gone", "cause", err)
		}
	}
	if c.ctx.Err() != nil {
		go receive() // Close no longer waits, and the stream must still be told to end.
		return
	}
	c.running.Go(receive)
}

// CutPublisher disconnects the publisher, if there is one.
func (c *Camera) CutPublisher() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.publisher != nil {
		c.publisher.cut(errCut)
	}
}

func (c *Camera) keepPulling(stream codec.Stream) {
	loginDelay := firstLoginRetry
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		ctx, redial := context.WithCancelCause(c.ctx)
		reconfigured := make(chan struct{})
		c.mu.Lock()
		c.redial, c.reconfigured = redial, reconfigured
		c.mu.Unlock()
		err := c.receive(ctx, stream, c.soundOn.Load())
		redial(nil)
		if c.ctx.Err() != nil {
			return
		}
		if errors.Is(err, errRedial) {
			continue
		}
		c.mu.Lock()
		if c.status.state == api.CameraLive {
			delay, loginDelay = firstRetry, firstLoginRetry
		}
		wait := delay
		if errors.Is(err, codec.ErrLoginRefused) {
			wait, loginDelay = loginDelay, min(4*loginDelay, lastLoginRetry)
			err = fmt.Errorf("%w; it is tried only rarely, so as not to lock the account, or at once when you change a setting", err)
		}
		if c.status.failure != err.Error() {
			c.log().Warn("the camera failed; trying again", "cause", err)
		}
		c.status.state, c.status.failure = api.CameraFailed, err.Error()
		c.signal.noteError(err)
		c.mu.Unlock()
		select {
		case <-c.ctx.Done():
			return
		case <-reconfigured:
		case <-time.After(wait):
		}
	}
}

// receive runs one connection, and says why it ended.
func (c *Camera) receive(ctx context.Context, stream codec.Stream, listen bool) error {
	c.receiving.Lock()
	defer c.receiving.Unlock()
	defer c.feed.Break()
	defer c.signal.disconnected()
	c.timeline.Break()
	c.playout.reconnected()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silent := time.AfterFunc(firstFrameWithin, func() {
		cancel(fmt.Errorf("no video came in %v; check that the camera is on and sends H.264", firstFrameWithin))
	})
	stalled := time.AfterFunc(2*firstFrameWithin, func() {
		cancel(fmt.Errorf("the camera sent no video for %v; check its power and network", nextFrameWithin))
	})
	defer silent.Stop()
	defer stalled.Stop()

	if listen {
		ctx, stream = codec.WithListener(ctx, c.hear), c.workers.WithOpus(c.muffled(stream))
	}
	var refusal error
	err := stream(codec.WithMonitor(ctx, c.monitor), func(unit codec.AccessUnit) {
		if refusal = cmp.Or(refusal, unit.Format.CheckSize()); refusal != nil {
			cancel(refusal)
			return
		}
		silent.Stop()
		stalled.Reset(nextFrameWithin)
		arrived := time.Now()
		unit = c.timeline.Place(unit, arrived)
		c.noteUnit(unit, arrived)
		c.gate.arrive(play.Cue{At: arrived, Unit: unit})
		c.playout.add(unit, arrived)
		if unit.Key {
			c.wideShot.beginGOP(arrived, c.Demand().Strained)
		}
		c.feed.Push(unit, arrived)
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return errors.New("the camera ended its stream")
	}
	return err
}

// muffled drops a stream's sound while that is turned off, before any work is done on it.
func (c *Camera) muffled(stream codec.Stream) codec.Stream {
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		hear := codec.Listener(ctx)
		return stream(codec.WithListener(ctx, func(sound codec.Sound) {
			if c.soundOn.Load() {
				hear(sound)
			}
		}), deliver)
	}
}

func (c *Camera) hear(sound codec.Sound) {
	if sound, placed := c.timeline.PlaceSound(sound); placed && c.soundOn.Load() {
		c.soundRate.add(len(sound.Data))
		c.gate.arrive(play.Cue{At: time.Now(), Sound: &sound})
		c.playout.addSound(sound)
	}
}
