package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// These take a shorter run of the hardest cases. The command prints them all.

func TestASeedGivesTheSameRunEveryTime(t *testing.T) {
	s := failureScenario(0.3, true)
	s.length = 20 * time.Second
	first := newWorld(s, scheduler{}, 1).run(atEnd)
	require.Equal(t, first, newWorld(s, scheduler{}, 1).run(atEnd))
	require.NotEqual(t, first, newWorld(s, scheduler{}, 2).run(atEnd))
}

func TestAtMostHalfTheMissesOfEarliestDeadlineFirst(t *testing.T) {
	for _, logNormal := range []bool{false, true} {
		s := failureScenario(0.4, logNormal)
		s.length = 2 * time.Minute
		baseline := seeds{1}.missed(s, earliestDeadline)
		require.Greater(t, baseline, 1.0)
		require.LessOrEqual(t, seeds{1}.missed(s, scheduler{}), baseline/2)
	}
}

func TestAJobsFinishIsForecastWithinATenth(t *testing.T) {
	_, worst := seeds{1}.forecastError(batchScenario(0.2, false))
	require.LessOrEqual(t, worst, 10.0)
}

func TestPackingSavesEnergyAndMissesNoMore(t *testing.T) {
	s := energyScenario(networkPower, false)
	s.length = 2 * time.Minute
	require.GreaterOrEqual(t, seeds{1}.energySaved(s), 40.0)
	require.LessOrEqual(t, seeds{1}.missed(s, scheduler{packs: true}), seeds{1}.missed(s, roundRobin))
}
