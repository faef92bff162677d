// Package alert turns what is wrong at each moment into alerts that do not flap, and posts them to webhooks.
package alert

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	// clearAfter is how long trouble must stay away for its alert to clear.
	clearAfter = 30 * time.Second
	// longestTick keeps a laptop's sleep from counting as time for which something was so.
	longestTick = 3 * time.Second
	historyKept = 100
)

// raiseAfter is how much more of the time trouble must have been there than not.
var raiseAfter = map[api.AlertKind]time.Duration{
	api.ZoneOverLimit: 5 * time.Second, api.CameraDown: 10 * time.Second, api.ClusterOverloaded: 15 * time.Second,
}

// Trouble is something that is wrong now.
type Trouble struct {
	Kind             api.AlertKind
	Subject, Message string
	// Unsure says that it cannot be told now, which brings the alert no closer to being raised or cleared.
	Unsure bool
}

type topic struct {
	kind    api.AlertKind
	subject string
}

// board decides when alerts are raised and cleared. It does no I/O.
type board struct {
	// alerts are the active and the recent ones, the latest first.
	alerts []api.Alert
	// pressure rises while a topic has trouble and no alert, and falls while it has none.
	pressure map[topic]time.Duration
	// calm is how long an active alert's trouble has been away.
	calm    map[topic]time.Duration
	updated time.Time
}

func newBoard(alerts []api.Alert) *board {
	return &board{alerts: alerts, pressure: map[topic]time.Duration{}, calm: map[topic]time.Duration{}}
}

// update returns the alerts that have just been raised or cleared.
func (b *board) update(now time.Time, troubles []Trouble) (changed []api.Alert) {
	var tick time.Duration
	if !b.updated.IsZero() {
		tick = min(now.Sub(b.updated), longestTick)
	}
	b.updated = now
	present := map[topic]Trouble{}
	for _, trouble := range slices.Backward(troubles) {
		present[topic{trouble.Kind, trouble.Subject}] = trouble
	}
	for t := range b.pressure {
		if _, there := present[t]; !there {
			if b.pressure[t] -= tick; b.pressure[t] <= 0 {
				delete(b.pressure, t)
			}
		}
	}
	for i := range b.alerts {
		if alert := &b.alerts[i]; alert.Cleared.IsZero() && b.settles(alert, present, tick) {
			alert.Cleared = now
			changed = append(changed, *alert)
		}
	}
	for t, trouble := range present {
		if trouble.Unsure {
			continue
		}
		if b.pressure[t] += tick; b.pressure[t] >= raiseAfter[t.kind] {
			delete(b.pressure, t)
			alert := api.Alert{ID: newID(), Kind: t.kind, Subject: t.subject, Message: trouble.Message, Raised: now}
			b.alerts, changed = slices.Insert(b.alerts, 0, alert), append(changed, alert)
		}
	}
	cleared := 0
	b.alerts = slices.DeleteFunc(b.alerts, func(alert api.Alert) bool {
		if !alert.Cleared.IsZero() {
			cleared++
		}
		return !alert.Cleared.IsZero() && cleared > historyKept
	})
	return changed
}

// settles takes an active alert's trouble out of present, and reports whether it has been away for long enough.
func (b *board) settles(alert *api.Alert, present map[topic]Trouble, tick time.Duration) bool {
	t := topic{alert.Kind, alert.Subject}
	trouble, there := present[t]
	delete(present, t)
	switch {
	case !there:
		b.calm[t] += tick
	case !trouble.Unsure:
		b.calm[t], alert.Message = 0, trouble.Message
	}
	if b.calm[t] < clearAfter {
		return false
	}
	delete(b.calm, t)
	return true
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }
