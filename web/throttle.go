package web

import (
	"maps"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// An address may fail this often at once, and is forgiven one failure each interval.
	freeFailures    = 10
	forgiveInterval = 5 * time.Second
	// Past that, its attempts are checked this far apart.
	attemptInterval = 100 * time.Millisecond
)

// throttle slows down guessing. An address that keeps failing waits its turn before each check, so
// it cannot guess faster by ignoring refusals, and yet the right token always gets in.
type throttle struct {
	mu        sync.Mutex
	offenders map[netip.Addr]offender
}

type offender struct {
	failures, attempts *rate.Limiter
}

// attempt returns nil if check passes, and otherwise wrong, as a 429 once the address is over its limit.
func (t *throttle) attempt(r *http.Request, wrong error, check func() bool) error {
	address := peerAddress(r)
	queue := t.queue(address)
	if queue != nil {
		if err := queue.Wait(r.Context()); err != nil {
			return err
		}
	}
	if check() {
		return nil
	}
	t.recordFailure(address)
	if queue != nil {
		return refuse(http.StatusTooManyRequests, api.Unauthorized, "too many failed attempts from this address: %v", wrong)
	}
	return wrong
}

// queue is nil for an address within its limit.
func (t *throttle) queue(address netip.Addr) *rate.Limiter {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, ok := t.offenders[address]; ok && known.failures.Tokens() < 1 {
		return known.attempts
	}
	return nil
}

func (t *throttle) recordFailure(address netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.offenders == nil {
		t.offenders = map[netip.Addr]offender{}
	}
	if _, ok := t.offenders[address]; !ok {
		maps.DeleteFunc(t.offenders, func(_ netip.Addr, o offender) bool { return o.failures.Tokens() >= freeFailures })
		t.offenders[address] = offender{
			failures: rate.NewLimiter(rate.Every(forgiveInterval), freeFailures),
			attempts: rate.NewLimiter(rate.Every(attemptInterval), 1),
		}
	}
	t.offenders[address].failures.Allow()
}
