package localnode

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

// TryDecoderCommand is the child's command that answers with a [hardware.Trial]. It takes the backend.
const TryDecoderCommand = "try-decoder"

// trialLimit allows for a driver that takes seconds to wake its GPU.
var trialLimit = 8 * time.Second

// PresentDecoders lists the backends that this machine shows a sign of.
func PresentDecoders() []string { return hardware.Present(runtime.GOOS, os.DirFS("/")) }

// TryDecoder tries a backend on the sample, in a process that it may hang or crash.
func TryDecoder(ctx context.Context, backend string) hardware.Trial {
	trial, err := child.Ask[hardware.Trial](ctx, trialLimit, "tries it", TryDecoderCommand, backend)
	if err != nil {
		return hardware.Trial{Backend: backend, Problem: err.Error()}
	}
	return trial
}

// CheckDecoder refuses a backend that was asked for by name and does not work. Its cost does not count.
func CheckDecoder(ctx context.Context, name string) error {
	if !slices.Contains(hardware.Backends(), name) {
		return nil
	}
	if trial := TryDecoder(ctx, name); trial.Problem != "" {
		return fmt.Errorf(`--decoder %s does not work here: %s; "mobilestorm doctor" lists what does`, name, trial.Problem)
	}
	return nil
}

// ChooseDecoder resolves [hardware.Auto]. It tries one backend at a time, so that none is timed while another runs.
func ChooseDecoder(ctx context.Context, name string, present []string) string {
	if name != "" && name != hardware.Auto {
		return name
	}
	var trials []hardware.Trial
	for _, backend := range present {
		trial := TryDecoder(ctx, backend)
		slog.Info("tried a hardware decoder", "decoder", backend, "result", trial.String())
		trials = append(trials, trial)
	}
	return hardware.Choose(trials)
}
