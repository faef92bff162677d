package pipeline_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

func TestAWorkerMayBeSilentForLongerDuringItsTrial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home := pipeline.NewWorker("home", 0, nil)
		defer home.Close()
		tried, untried := home.Attach("a", silentLink{}, func() {}), home.AttachUntried("b", silentLink{}, func() {})
		time.Sleep(2 * pipeline.LostAfter)
		require.True(t, tried.Health().Lost)
		require.False(t, untried.Health().Lost)
		time.Sleep(2 * pipeline.LostAfter)
		require.True(t, untried.Health().Lost)
	})
}
