package localnode

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

// TestMain makes this program its own child, with backends that are named for what they do.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != child.Command {
		os.Exit(m.Run())
	}
	child.Answer(func() (hardware.Trial, error) {
		trial := hardware.Trial{Backend: os.Args[3], Cost: 1, SoftwareCost: 10}
		switch trial.Backend {
		case "crashes":
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case "freezes":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			time.Sleep(time.Hour)
		case hardware.NVDEC:
			trial.Problem = "its pictures are wrong"
		case hardware.VAAPI:
			trial.Cost = 5
		case hardware.V4L2:
			trial.Cost = 20
		}
		return trial, nil
	})
}

func TestTheChoicePassesOverWhatCrashesOrIsWrong(t *testing.T) {
	present := []string{"crashes", hardware.NVDEC, hardware.V4L2, hardware.VAAPI}
	require.Equal(t, hardware.VAAPI, ChooseDecoder(t.Context(), hardware.Auto, present))
	require.Equal(t, hardware.NoHardware, ChooseDecoder(t.Context(), "", present[:3]))
	require.Equal(t, hardware.NoHardware, ChooseDecoder(t.Context(), hardware.NoHardware, present))
}

func TestATrialThatHangsIsGivenUp(t *testing.T) {
	defer func(limit time.Duration) { trialLimit = limit }(trialLimit)
	trialLimit = 200 * time.Millisecond
	require.Contains(t, TryDecoder(t.Context(), "freezes").Problem, "did not answer within 200ms")
}

func TestAForcedDecoderMustBeRightButNeedNotBeCheap(t *testing.T) {
	require.NoError(t, CheckDecoder(t.Context(), hardware.V4L2))
	require.Equal(t, hardware.V4L2, ChooseDecoder(t.Context(), hardware.V4L2, nil))
	require.ErrorContains(t, CheckDecoder(t.Context(), hardware.NVDEC), "its pictures are wrong")
}
