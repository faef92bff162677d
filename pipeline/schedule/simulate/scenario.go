package main

import (
	"math"
	"math/rand/v2"
	"time"
)

// What all scenarios share. Work is counted in frames of an average camera.
const (
	phones = 30
	// A phone does between these multiples of what one camera needs, evenly spread on a log scale.
	slowestPhone, fastestPhone = 0.4, 2.5
	shortestTrip, longestTrip  = 5 * time.Millisecond, 60 * time.Millisecond
	// trialError and costSpread are the log-normal spreads of a phone's trial and of the work in a GOP.
	trialError, costSpread = 0.2, 0.2

	gopFrames = 15
	gopLength = time.Second
	// Half of all failures close the link. The rest are silent, and take this long to notice.
	noticeSilence = 1200 * time.Millisecond
	meanRecovery  = 3 * time.Second
	// giveUpAfter is how long a frame may wait before its GOP is dropped.
	giveUpAfter = 10 * time.Second
)

// Cameras take these deadlines in turn: MiscoRT's tight, medium and loose ones, around the default max_delay.
var maxDelays = []time.Duration{3 * time.Second, 5 * time.Second, 8 * time.Second}

// The energy model, in watts. None of it was measured on a phone that ran Mobile Storm.
const (
	// workingPower is added while a phone computes, and is MiscoRT's figure for processing.
	workingPower = 0.7
	// networkPower is MiscoRT's figure for network access.
	networkPower = 1.6
	// idlePower and powerPerMbps are Wi-Fi's base and download figures in the thesis's table 1.1.
	idlePower, powerPerMbps = 0.13286, 0.13701
	cameraMbps              = 1.0

	// batteryJoules is a tenth of a 15 Wh battery, so that a run takes minutes of virtual time and not hours.
	batteryJoules = 5400
	batteryFloor  = 20
)

// scenario is a venue.
type scenario struct {
	length time.Duration
	// load is the cameras' share of the capacity that survives the failures.
	load float64
	// failureRate is the chance that an average phone fails within the length of one GOP.
	failureRate float64
	// logNormal spreads the phones' own rates with a sigma of 1, and not evenly from none to twice the average.
	logNormal bool
	// awakePower is what a phone draws while it has tasks: frames and heartbeats keep its radio up.
	awakePower     float64
	equalBatteries bool
	// batchGOPs, if not zero, is a recording to analyse in place of the cameras.
	batchGOPs int
}

var failureRates = []float64{0, 0.1, 0.2, 0.3, 0.4}

func failureScenario(rate float64, logNormal bool) scenario {
	return scenario{length: 10 * time.Minute, load: 0.7, failureRate: rate, logNormal: logNormal}
}

// batchScenario is an hour's recording, submitted when the phones have had two minutes to show how often they fail.
func batchScenario(rate float64, logNormal bool) scenario {
	return scenario{length: time.Hour, failureRate: rate, logNormal: logNormal, batchGOPs: 3600}
}

const batchSubmitted = 2 * time.Minute

func energyScenario(awakePower float64, equalBatteries bool) scenario {
	return scenario{length: 10 * time.Minute, load: 0.3, awakePower: awakePower, equalBatteries: equalBatteries}
}

// hardware is what a phone really is, which no scheduler is told.
type hardware struct {
	// speed is in frames a second, and trial is what the phone showed at joining.
	speed, trial float64
	roundTrip    time.Duration
	// failures is the rate per second of a Poisson process.
	failures float64
	battery  float64
}

func (s scenario) draw(random *rand.Rand) hardware {
	h := hardware{
		speed:     gopFrames * slowestPhone * math.Pow(fastestPhone/slowestPhone, random.Float64()),
		roundTrip: shortestTrip + time.Duration(random.Int64N(int64(longestTrip-shortestTrip))),
		battery:   40 + 60*random.Float64(),
	}
	h.trial = h.speed * logNormal(random, trialError)
	spread := 2 * random.Float64()
	if s.logNormal {
		spread = logNormal(random, 1)
	}
	h.failures = spread * -math.Log(1-s.failureRate) / gopLength.Seconds()
	if s.equalBatteries {
		h.battery = 70
	}
	return h
}

// surviving is the GOPs a second that a phone finishes, when a failure loses the one in hand.
func (h hardware) surviving() float64 {
	service := gopFrames / h.speed
	if h.failures == 0 {
		return 1 / service
	}
	return 1 / ((1/h.failures + meanRecovery.Seconds()) * math.Expm1(h.failures*service))
}

// logNormal has a mean of 1.
func logNormal(random *rand.Rand, sigma float64) float64 {
	return math.Exp(sigma*random.NormFloat64() - sigma*sigma/2)
}
