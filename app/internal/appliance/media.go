package appliance

import (
	"context"
	"crypto/subtle"
	"errors"

	"github.com/mobilestorm/mobilestorm/app/internal/camera"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/codec/rtsp"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/api"
)

var errWrongKey = api.Errorf(api.Unauthorized, "this link is wrong or has been revoked; ask the operator for a new one")

// unlock checks the key to a camera's video, in or out. It does not tell an unknown camera from a wrong key.
func (a *Appliance) unlock(name, key string, kind api.Key) (runningCamera, error) {
	running, here := a.cameras.all()[canonical(name)]
	want := running.record.ViewerKey
	if kind == api.PublishKey {
		want, here = running.record.PublishKey, here && running.record.source() == pushSource
	}
	if !here || subtle.ConstantTimeCompare([]byte(key), []byte(want)) != 1 {
		return runningCamera{}, errWrongKey
	}
	return running, nil
}

// stillUnlocked closes the gap between a key's check and its use, in which it may have been revoked.
func (a *Appliance) stillUnlocked(running runningCamera, name, key string, kind api.Key) bool {
	now, err := a.unlock(name, key, kind)
	return err == nil && now.Camera == running.Camera
}

func (a *Appliance) admitPublisher(name, key string) (attach func(codec.Stream), err error) {
	running, err := a.unlock(name, key, api.PublishKey)
	if err != nil {
		return nil, err
	}
	if err := running.Vacant(); err != nil {
		return nil, api.Errorf(api.Conflict, "%v", err)
	}
	return func(stream codec.Stream) {
		running.Publish(func(ctx context.Context, deliver func(codec.AccessUnit)) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			if !a.stillUnlocked(running, name, key, api.PublishKey) {
				cancel()
			}
			return stream(ctx, deliver)
		})
	}, nil
}

// Publish accepts a WHIP offer.
func (a *Appliance) Publish(ctx context.Context, name, key, offer string) (web.Session, error) {
	attach, err := a.admitPublisher(name, key)
	if err != nil {
		return web.Session{}, err
	}
	id, answer, stream, err := a.rtc.Publish(ctx, offer)
	if err != nil {
		return web.Session{}, explainOffer(err)
	}
	attach(stream)
	return web.Session{ID: id, Answer: answer}, nil
}

// View admits a viewer, whatever its protocol.
func (a *Appliance) View(name, key string, wish play.Wish, player play.Player) (play.Viewing, error) {
	running, err := a.unlock(name, key, api.ViewerKey)
	if err != nil {
		return nil, err
	}
	viewing, err := running.Watch(wish, player)
	// From here on, revoking the key cuts the viewing off.
	if !a.stillUnlocked(running, name, key, api.ViewerKey) {
		return nil, errWrongKey
	}
	if errors.Is(err, camera.ErrFull) {
		return nil, api.Errorf(api.Unavailable, "%v", err)
	}
	return viewing, err
}

// Watch accepts a WHEP offer.
func (a *Appliance) Watch(ctx context.Context, name, key string, wish play.Wish, offer string) (web.Session, error) {
	if _, err := a.unlock(name, key, api.ViewerKey); err != nil {
		return web.Session{}, err
	}
	id, answer, err := a.rtc.Watch(ctx, offer, func(player play.Player) (play.Viewing, error) {
		return a.View(name, key, wish, player)
	})
	return web.Session{ID: id, Answer: answer}, explainOffer(err)
}

// admitReader gives an RTSP reader the rendered output.
func (a *Appliance) admitReader(name, key string) (rtsp.Reading, error) {
	running, err := a.unlock(name, key, api.ViewerKey)
	if err != nil {
		return rtsp.Reading{}, err
	}
	viewing, err := a.View(name, key, play.Rendered, play.Player{Codec: codec.H264})
	return rtsp.Reading{Stream: viewing.Stream, Sound: running.HasSound()}, explainToRTSP(err)
}

func (a *Appliance) admitRTSPPublisher(name, key string) (attach func(codec.Stream), err error) {
	attach, err = a.admitPublisher(name, key)
	return attach, explainToRTSP(err)
}

// explainToRTSP keeps a client with the right key from being told that it is wrong.
func explainToRTSP(err error) error {
	if err == nil || errors.Is(err, errWrongKey) {
		return err
	}
	return errors.Join(rtsp.ErrBusy, err)
}

func (a *Appliance) keysOf(name string) []string {
	record := a.cameras.all()[canonical(name)].record
	return []string{record.PublishKey, record.ViewerKey}
}

// Snapshot returns the rendered output's current picture.
func (a *Appliance) Snapshot(ctx context.Context, name, key string) ([]byte, error) {
	running, err := a.unlock(name, key, api.ViewerKey)
	if err != nil {
		return nil, err
	}
	jpeg, err := running.Snapshot(ctx)
	if errors.Is(err, camera.ErrNoPicture) {
		return nil, api.Errorf(api.Unavailable, "%v", err)
	}
	return jpeg, err
}

// Hangup ends a WHIP or WHEP session.
func (a *Appliance) Hangup(id string) error {
	if !a.rtc.Hangup(id) {
		return api.Errorf(api.NotFound, "that session has ended")
	}
	return nil
}

func explainOffer(err error) error {
	if errors.Is(err, rtc.ErrBadOffer) {
		return invalid(err)
	}
	return err
}
