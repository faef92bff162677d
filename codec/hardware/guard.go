package hardware

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// patience is how long one call to a device may take.
const patience = 3 * time.Second

var errHung = errors.New("it hung")

// guarded is a session whose calls are given up when they take too long. A call into a driver cannot
// be interrupted, so it is left to its goroutine, which cleans up if it ever returns.
type guarded struct {
	stream Stream
	// session is nil before it is opened.
	session Session
	// hung is shared by all of a device's sessions, so that only the first waits for it.
	hung *atomic.Bool
}

// call returns the frames that use received.
func (g *guarded) call(use func(receive func(*codec.Frame) error) error) ([]*codec.Frame, error) {
	if g.hung.Load() {
		return nil, errHung
	}
	var frames []*codec.Frame
	done, abandoned := make(chan error), make(chan struct{})
	go func() {
		err := use(into(&frames))
		select {
		case done <- err:
		case <-abandoned:
			releaseAll(frames)
			if g.session != nil {
				g.session.Close()
			}
		}
	}()
	select {
	case err := <-done:
		return frames, err
	case <-time.After(patience):
		g.hung.Store(true)
		close(abandoned)
		return nil, errHung
	}
}

func (g *guarded) decode(device Device, unit codec.AccessUnit) ([]*codec.Frame, error) {
	return g.call(func(receive func(*codec.Frame) error) (err error) {
		if g.session == nil {
			if g.session, err = device.Open(g.stream, unit); err != nil {
				return err
			}
		}
		return g.session.Decode(unit, receive)
	})
}

// flush also closes a session that cannot take another GOP. The next decode then opens a new one.
func (g *guarded) flush() ([]*codec.Frame, error) {
	return g.call(func(receive func(*codec.Frame) error) error {
		err := g.session.Flush(receive)
		if err == nil && !g.session.Reset() {
			g.closeSession()
		}
		return err
	})
}

// close fails only by hanging.
func (g *guarded) close() error {
	_, err := g.call(func(func(*codec.Frame) error) error {
		g.closeSession()
		return nil
	})
	return err
}

func (g *guarded) closeSession() {
	if g.session != nil {
		g.session.Close()
		g.session = nil
	}
}
