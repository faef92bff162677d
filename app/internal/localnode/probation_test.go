package localnode

import (
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

func TestHardwareIsBlamedOnlyForWhatSoftwareSurvives(t *testing.T) {
	killed, crashed := exec.Command("sh", "-c", "kill -9 $$").Run(), exec.Command("sh", "-c", "exit 2").Run()
	synctest.Test(t, func(t *testing.T) {
		p := probation{backend: hardware.VAAPI}
		after := func(pause time.Duration, cause error) string {
			time.Sleep(pause)
			p.workerFailed(cause)
			return p.next()
		}
		require.Equal(t, hardware.VAAPI, after(0, killed))

		require.Equal(t, hardware.NoHardware, after(0, crashed), "a GOP crashes every worker that gets it")
		require.Equal(t, hardware.VAAPI, after(time.Second, crashed))
		require.Equal(t, hardware.VAAPI, after(time.Second, crashed))

		require.Equal(t, hardware.NoHardware, after(time.Hour, crashed), "the driver crashes")
		require.Equal(t, hardware.NoHardware, after(time.Second, killed))
		require.Equal(t, hardware.NoHardware, after(time.Hour, crashed))
	})
}
