package appliance

import (
	"context"
	"crypto/subtle"
	"errors"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/rtc"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// unlock is the one gate to a camera's video, in or out. It does not tell an unknown camera from a wrong key.
func (a *Appliance) unlock(name, key string, kind api.Key) (runningCamera, error) {
	running, here := a.cameras.all()[canonical(name)]
	want := running.record.ViewerKey
	if kind == api.PublishKey {
		want, here = running.record.PublishKey, here && running.record.source() == pushSource
	}
	if !here || subtle.ConstantTimeCompare([]byte(key), []byte(want)) != 1 {
		return runningCamera{}, api.Errorf(api.Unauthorized, "this link is wrong or has been revoked; ask the operator for a new one")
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

// Watch accepts a WHEP offer.
func (a *Appliance) Watch(ctx context.Context, name, key, offer string) (web.Session, error) {
	running, err := a.unlock(name, key, api.ViewerKey)
	if err != nil {
		return web.Session{}, err
	}
	id, answer, err := a.rtc.Watch(ctx, offer, func(ctx context.Context) ([]rtc.Picture, <-chan rtc.Picture) {
		if primer, live := running.View(ctx); a.stillUnlocked(running, name, key, api.ViewerKey) {
			return primer, live
		}
		cut := make(chan rtc.Picture)
		close(cut)
		return nil, cut
	})
	return web.Session{ID: id, Answer: answer}, explainOffer(err)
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
