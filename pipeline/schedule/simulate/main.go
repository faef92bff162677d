// Simulate plays the scheduler and three baselines through seeded scenarios in virtual time, and prints the tables
// of docs/scheduling.md.
package main

import (
	"flag"
	"fmt"
	"math"
	"time"
)

func main() {
	first := flag.Uint64("seed", 1, "the first seed")
	count := flag.Uint64("seeds", 5, "how many seeds to average over")
	flag.Parse()
	var all seeds
	for seed := range *count {
		all = append(all, *first+seed)
	}
	printFailures(all)
	printEnergy(all)
}

type seeds []uint64

func (all seeds) mean(measure func(seed uint64) float64) (mean float64) {
	for _, seed := range all {
		mean += measure(seed) / float64(len(all))
	}
	return mean
}

// missed is the percentage of GOPs that were shed or had a late frame.
func (all seeds) missed(s scenario, p policy) float64 {
	return all.mean(func(seed uint64) float64 {
		outcome := newWorld(s, p, seed).run(atEnd)
		return 100 * float64(outcome.missed) / float64(outcome.gops)
	})
}

// forecastError is a percentage of the time that the job took.
func (all seeds) forecastError(s scenario) (mean, worst float64) {
	mean = all.mean(func(seed uint64) float64 {
		outcome := newWorld(s, &batch{}, seed).run(batchDone)
		off := 100 * math.Abs(outcome.forecast.Seconds()/outcome.finished.Seconds()-1)
		worst = max(worst, off)
		return off
	})
	return mean, worst
}

// energySaved is a percentage of round robin's.
func (all seeds) energySaved(s scenario) float64 {
	return all.mean(func(seed uint64) float64 {
		return 100 * (1 - newWorld(s, scheduler{packs: true}, seed).run(atEnd).joules/newWorld(s, roundRobin, seed).run(atEnd).joules)
	})
}

// endurance is the time until the first phone reaches its floor, as a multiple of round robin's.
func (all seeds) endurance(s scenario) float64 {
	untilFloor := func(p policy, seed uint64) time.Duration {
		return newWorld(s, p, seed).run(func(w *world) bool { return w.firstFloor != 0 }).firstFloor
	}
	return all.mean(func(seed uint64) float64 {
		return untilFloor(scheduler{packs: true}, seed).Seconds() / untilFloor(roundRobin, seed).Seconds()
	})
}

func printFailures(all seeds) {
	fmt.Println("| Failure rate | Spread | Round robin | Random | Earliest deadline | Mobile Storm | Forecast error: mean, worst |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, rate := range failureRates {
		for spread, name := range []string{"uniform", "log-normal"} {
			if rate == 0 && spread > 0 {
				continue
			}
			fmt.Printf("| %.0f%% | %s |", 100*rate, name)
			for _, p := range []policy{roundRobin, atRandom, earliestDeadline, scheduler{}} {
				fmt.Printf(" %.1f%% |", all.missed(failureScenario(rate, spread > 0), p))
			}
			mean, worst := all.forecastError(batchScenario(rate, spread > 0))
			fmt.Printf(" %.0f%%, %.0f%% |\n", mean, worst)
		}
	}
}

func printEnergy(all seeds) {
	fmt.Println("\n| Awake | Batteries | Modelled energy saved | Time to the first floor | Missed, round robin | Missed, `auto` |")
	fmt.Println("|---|---|---|---|---|---|")
	for _, awake := range []float64{networkPower, idlePower} {
		for equal, name := range []string{"40 to 100%", "equal"} {
			s := energyScenario(awake, equal > 0)
			fmt.Printf("| %.2f W | %s | %.0f%% | %.1f times | %.2f%% | %.2f%% |\n",
				awake, name, all.energySaved(s), all.endurance(s), all.missed(s, roundRobin), all.missed(s, scheduler{packs: true}))
		}
	}
}
