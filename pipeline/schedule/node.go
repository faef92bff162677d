package schedule

import (
	"cmp"
	"math"
	"time"
)

const (
	// untriedSpeed stands in for the trial of a node that has had none.
	untriedSpeed = 100
	// speedKept is how long a measured speed outweighs the trial's. A node that was slow once, and has
	// had no work since, would otherwise never be measured again.
	speedKept = 30 * time.Second
	// failuresKept is the time in which past failures lose two thirds of their weight.
	failuresKept = 10 * time.Minute
	// benefitOfDoubt is the time without a failure that every node is credited with, in seconds.
	benefitOfDoubt = 1
	// longestRecovery bounds one absence: a phone that was away for lunch is no worse than one that was away a minute.
	longestRecovery = time.Minute
)

// Node is what a sender has learned about one node. It outlasts the node's links.
type Node struct {
	trial float64
	// pace is its seconds per tuple of the source that it last worked for, whose cost is yardstick. A speed would go
	// stale as that cost is revised, and a node that seems too slow gets no work that could prove otherwise.
	pace      float64
	yardstick *mean
	measured  time.Duration

	down bool
	// changed is when it last went down or came up.
	changed time.Duration
	// These fade with time. The last two are in seconds.
	failures, recoveries, uptime, downtime float64
}

// Calibrate takes the speed of one of the node's executors on the sample.
func (n *Node) Calibrate(speed float64) { n.trial, n.measured = speed, 0 }

func (n *Node) trialSpeed() float64 { return cmp.Or(n.trial, untriedSpeed) }

// Speed is that of one of its executors.
func (n *Node) Speed(now time.Duration) float64 {
	if n.measured == 0 || now-n.measured > speedKept {
		return n.trialSpeed()
	}
	return n.yardstick.value / n.pace
}

// SetDown notes that the node went away or came back at an instant, which for a silent node lies before it was
// noticed. The first call starts its record.
func (n *Node) SetDown(down bool, at time.Duration) {
	if n.changed != 0 && down == n.down {
		return
	}
	if n.changed != 0 {
		elapsed := max(at-n.changed, 0)
		fade := math.Exp(-elapsed.Seconds() / failuresKept.Seconds())
		n.failures, n.recoveries, n.uptime, n.downtime = n.failures*fade, n.recoveries*fade, n.uptime*fade, n.downtime*fade
		if down {
			n.failures, n.uptime = n.failures+1, n.uptime+elapsed.Seconds()
		} else {
			n.recoveries, n.downtime = n.recoveries+1, n.downtime+min(elapsed, longestRecovery).Seconds()
		}
	}
	n.down, n.changed = down, max(at, n.changed)
}

// Forgotten reports whether the node has been away for so long that its record says nothing.
func (n *Node) Forgotten(now time.Duration) bool { return n.down && now-n.changed > failuresKept }

// Risk is how the node has failed so far.
func (n *Node) Risk(now time.Duration) Risk {
	if n.recoveries == 0 {
		return Risk{}
	}
	uptime := n.uptime + benefitOfDoubt
	if !n.down {
		uptime += (now - n.changed).Seconds()
	}
	return Risk{Rate: n.failures / uptime, Recovery: seconds(n.downtime / n.recoveries)}
}

// Risk is MiscoRT's model of a node: failures come as a Poisson process, and pass.
type Risk struct {
	// Rate is in failures a second.
	Rate     float64
	Recovery time.Duration
}

// Penalty is the time that failures add, on average, to a task that takes this long: each wastes half a try,
// and a recovery. MiscoRT counts τλ/(1-τλ) failures, which this equals while they are rare and stays finite beyond.
func (r Risk) Penalty(task time.Duration) time.Duration {
	const hopeless = 5
	failures := math.Expm1(min(r.Rate*task.Seconds(), hopeless))
	return seconds(failures * (task/2 + r.Recovery).Seconds())
}
