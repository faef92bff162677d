package node

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

const healthInterval = 2 * time.Second

// workWhenAble reports the node's health, and keeps a worker except while the node must rest.
// A resting node has no worker at all, since a phone takes its decoders away from a page that is not in view.
// A worker that runs when ctx ends is left for the caller to stop.
func (s *supervisor) workWhenAble(ctx context.Context) (stopWorker func()) {
	ticker := time.NewTicker(healthInterval)
	defer ticker.Stop()
	var interruption string
	for ctx.Err() == nil {
		switch resting := s.review(s.ReadHealth(), interruption); {
		case !resting && stopWorker == nil:
			stopWorker = s.startKeepingWorker(context.WithoutCancel(ctx))
		case resting && stopWorker != nil:
			stopWorker()
			stopWorker = nil
		}
		select {
		case interruption = <-s.Interruptions:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	return stopWorker
}

func (s *supervisor) startKeepingWorker(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { s.keepWorker(ctx) })
	return func() {
		cancel()
		keeping.Wait()
	}
}

// review tells the appliances how the node is, and reports whether it must rest.
func (s *supervisor) review(health Health, interruption string) (resting bool) {
	reason := cmp.Or(interruption, belowFloor(health, s.Hello.BatteryFloor))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.health = health
	s.health.Decoder = s.decoder
	s.tellAll(Control{Health: &s.health})
	if reason != s.resting {
		if s.resting = reason; reason != "" {
			s.Log.Info("pausing", "cause", reason)
			s.tellAll(Control{Resting: reason})
		}
		s.observe()
	}
	return reason != ""
}

func belowFloor(health Health, floor int) (reason string) {
	if health.Battery != nil && !health.Charging && floor > 0 && *health.Battery <= float64(floor) {
		return fmt.Sprintf("its battery is down to its floor of %d%%", floor)
	}
	return ""
}
