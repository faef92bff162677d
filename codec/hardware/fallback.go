package hardware

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// After maxStrikes failed GOPs in a row, a stream is left to software for restTime. It is then tried
	// again, since a device that was short of sessions recovers.
	maxStrikes = 3
	restTime   = time.Minute
	// maxIdle is how many sessions wait for another GOP. Opening one can cost more than decoding a GOP.
	maxIdle = 4
	// maxRecords bounds what is remembered of streams.
	maxRecords = 256
	// recentGOPs is how far back the name of the decoder in use looks.
	recentGOPs = 16
)

// Fallback gives each GOP to a device if that seems wise, and to software if not or once the device fails.
// Any goroutine may use it.
type Fallback struct {
	software Software
	log      *slog.Logger
	report   func(inUse string)
	hung     atomic.Bool

	mu sync.Mutex
	// device is nil until there is one, and once it has hung.
	device  Device
	records map[Stream]record
	idle    []*guarded
	// recent names what finished each of the latest GOPs, and inUse sums them up.
	recent []string
	inUse  string
}

// record is how a device has done at one stream.
type record struct {
	// proven says that it has decoded a keyframe exactly.
	proven    bool
	strikes   int
	restUntil time.Time
}

// NewFallback starts with software alone. report is told what is in use, now and whenever that changes.
// It must not block.
func NewFallback(software Software, log *slog.Logger, report func(inUse string)) *Fallback {
	f := &Fallback{software: software, log: log, report: report, records: map[Stream]record{}}
	f.restart(nil)
	return f
}

// Use gives the GOPs from now on to a device. It is called at most once.
func (f *Fallback) Use(device Device) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.restart(device)
}

func (f *Fallback) restart(device Device) {
	f.device, f.recent = device, nil
	if device == nil {
		f.announce(NoHardware)
	} else {
		f.announce(device.Name())
	}
}

func (f *Fallback) announce(inUse string) {
	if inUse != f.inUse {
		f.inUse = inUse
		f.report(inUse)
	}
}

// NewDecoder returns a decoder for one GOP.
func (f *Fallback) NewDecoder(format codec.Format) (codec.Decoder, error) {
	f.mu.Lock()
	device := f.device
	f.mu.Unlock()
	if device == nil {
		return f.software.Fast(format)
	}
	return &gopDecoder{fallback: f, device: device, format: format}, nil
}

// take returns a session for a stream, which may be unopened, or nil while the stream is left to software.
func (f *Fallback) take(stream Stream) (session *guarded, proven bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	record := f.records[stream]
	if time.Now().Before(record.restUntil) {
		return nil, false
	}
	session = &guarded{stream: stream, hung: &f.hung}
	if i := slices.IndexFunc(f.idle, func(g *guarded) bool { return g.stream == stream }); i >= 0 {
		session = f.idle[i]
		f.idle = slices.Delete(f.idle, i, i+1)
	}
	return session, record.proven
}

// succeeded takes back a session that has finished a GOP.
func (f *Fallback) succeeded(session *guarded) {
	f.mu.Lock()
	f.remember(session.stream, record{proven: true})
	f.idle = append(f.idle, session)
	surplus := slices.Clone(f.idle[:max(0, len(f.idle)-maxIdle)])
	f.idle = slices.Delete(f.idle, 0, len(surplus))
	f.mu.Unlock()
	f.close(surplus...)
}

// failed takes back a session that could not finish a GOP. The idle ones go too: they may be what it lacked.
func (f *Fallback) failed(session *guarded, cause error) {
	f.mu.Lock()
	record := f.records[session.stream]
	if record.strikes++; record.strikes >= maxStrikes {
		record.restUntil = time.Now().Add(restTime)
	}
	f.remember(session.stream, record)
	if record.strikes == maxStrikes && f.device != nil {
		f.log.Warn("the hardware decoder keeps failing at one kind of video, which software now decodes",
			"decoder", f.device.Name(), "video", session.stream.String(), "cause", cause)
	}
	sessions := append([]*guarded{session}, f.idle...)
	f.idle = nil
	f.mu.Unlock()
	f.close(sessions...)
}

func (f *Fallback) remember(stream Stream, latest record) {
	if len(f.records) == maxRecords {
		clear(f.records)
	}
	f.records[stream] = latest
}

// close gives up the device at the first sign of a hang. Each costs a thread, and seconds of an executor's time.
func (f *Fallback) close(sessions ...*guarded) {
	for _, session := range sessions {
		if !errors.Is(session.close(), errHung) {
			continue
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.device != nil {
			f.log.Warn("the hardware decoder hung, so software decodes from now on", "decoder", f.device.Name())
			f.restart(nil)
		}
		return
	}
}

// finishedBy notes the name of what decoded the end of a GOP.
func (f *Fallback) finishedBy(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.device == nil {
		return
	}
	f.recent = append(f.recent[max(0, len(f.recent)+1-recentGOPs):], name)
	if slices.Contains(f.recent, NoHardware) && slices.Contains(f.recent, f.device.Name()) {
		name = f.device.Name() + " and " + NoHardware
	}
	f.announce(name)
}
