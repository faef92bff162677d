package wordcount

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

func TestTheJobCountsEachWordOnce(t *testing.T) {
	counts := map[string]string{}
	require.NoError(t, Job(10).Run(t.Context(), func(_ string, tuple pipeline.Tuple) { counts[tuple.Key] += tuple.Text() }))
	require.Equal(t, map[string]string{
		"the": "60", "hall": "20", "band": "20", "plays": "20", "doors": "10", "open": "10", "and": "10",
		"fills": "10", "sings": "10", "lights": "10", "go": "10", "down": "10", "on": "10",
	}, counts)
}

func TestTheStreamsCountsKeepRising(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var counts []int
	err := Stream().Run(ctx, func(_ string, tuple pipeline.Tuple) {
		if count, _ := strconv.Atoi(tuple.Text()); tuple.Key == "the" {
			counts = append(counts, count)
		}
		if len(counts) == 2 {
			stop()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Greater(t, counts[1], counts[0])
}
