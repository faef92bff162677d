package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

func declareDecoder(flags *pflag.FlagSet, name *string, preset string) {
	*name = preset
	help := fmt.Sprintf("the video decoder's `name`: %s for the cheapest that works, %s, %s (default %s)",
		hardware.Auto, hardware.NoHardware, strings.Join(hardware.Backends(), ", "), preset)
	flags.Func("decoder", help, func(typed string) (err error) {
		*name, err = hardware.ParseName(typed)
		return err
	})
}

// preferHardware makes a worker decode on a backend once its driver has started, however long that takes.
// The channel holds the latest name of what is in use.
func preferHardware(engine *video.Engine, backend string) <-chan string {
	inUse := make(chan string, 1)
	fallback := hardware.NewFallback(ffmpeg.Software(), slog.Default(), func(name string) {
		select {
		case <-inUse:
		default:
		}
		inUse <- name
	})
	engine.NewDecoder = fallback.NewDecoder
	if backend != hardware.NoHardware {
		go func() {
			if device, err := ffmpeg.OpenDevice(backend); err != nil {
				slog.Warn("the hardware decoder has gone, so software decodes", "decoder", backend, "cause", err)
			} else {
				fallback.Use(device)
			}
		}()
	}
	return inUse
}

// analysisEngine is for a file, whose first GOP must get the same decoder as its last.
func analysisEngine(ctx context.Context, decoder string) (*video.Engine, error) {
	if err := localnode.CheckDecoder(ctx, decoder); err != nil {
		return nil, err
	}
	engine := nativeEngine()
	if backend := localnode.ChooseDecoder(ctx, decoder, localnode.PresentDecoders()); backend != hardware.NoHardware {
		device, err := ffmpeg.OpenDevice(backend)
		if err != nil {
			return nil, fmt.Errorf("--decoder %s: %w", backend, err)
		}
		fallback := hardware.NewFallback(ffmpeg.Software(), slog.Default(), func(string) {})
		fallback.Use(device)
		engine.NewDecoder = fallback.NewDecoder
	}
	return engine, nil
}

func tryDecoderCommand() *cobra.Command {
	return &cobra.Command{
		Use:  localnode.TryDecoderCommand + " BACKEND",
		Args: cobra.ExactArgs(1),
		Run: func(_ *cobra.Command, args []string) {
			child.Answer(func() (hardware.Trial, error) { return tryDecoder(args[0]), nil })
		},
	}
}

func tryDecoder(backend string) hardware.Trial {
	if backend == hardware.NoHardware {
		return hardware.Try(nil, ffmpeg.Software(), assets.Sample())
	}
	complaint := ffmpeg.ListenForComplaints()
	trial := hardware.Trial{Backend: backend}
	if device, err := ffmpeg.OpenDevice(backend); err != nil {
		trial.Problem = err.Error()
	} else {
		trial = hardware.Try(device, ffmpeg.Software(), assets.Sample())
	}
	if trial.Problem != "" && complaint() != "" {
		trial.Problem += " (" + complaint() + ")"
	}
	return trial
}
