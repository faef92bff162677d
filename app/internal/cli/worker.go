package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/appliance"
	"github.com/mobilestorm/mobilestorm/app/internal/bench"
	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/app/internal/localnode"
	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox/wasm"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

func nativeEngine() *video.Engine {
	name, data := assets.Detector()
	return &video.Engine{
		NewDecoder: ffmpeg.NewDecoder,
		NewFinder: func() (video.Finder, error) {
			return video.NewFinder(video.Models{Detector: facedetect.Model{Name: name, Data: data}, Mesh: assets.Mesh()}, opencv.Load)
		},
	}
}

// workerCommand is what serve and node start as child processes.
func workerCommand() *cobra.Command {
	command := &cobra.Command{Use: child.Command, Hidden: true}
	command.AddCommand(
		&cobra.Command{
			Use:  localnode.ExecuteCommand + " NODE EXECUTORS DECODER",
			Args: cobra.ExactArgs(3),
			RunE: func(_ *cobra.Command, args []string) error {
				executors, err := strconv.Atoi(args[1])
				if err != nil {
					return err
				}
				tuneForExecutors(executors)
				engine := nativeEngine()
				inUse := preferHardware(engine, args[2])
				bench.Rig(engine)
				worker := pipeline.NewWorker(args[0], executors, engine.Bolts())
				worker.LoadCode = wasm.Compile.LoadCode
				// The worker is not closed, for an executor that hangs must not keep the process alive.
				node.ServeWorker(worker, child.Parent(), inUse)
				return nil
			},
		},
		&cobra.Command{
			Use:  appliance.LoopCommand + " FILE",
			Args: cobra.ExactArgs(1),
			Run:  func(_ *cobra.Command, args []string) { child.ServeStream(ffmpeg.Loop(args[0])) },
		},
		&cobra.Command{
			Use:  child.AnalyzeCommand,
			RunE: func(*cobra.Command, []string) error { return child.ServeAnalysis(nativeEngine()) },
		},
		tryDecoderCommand(),
		tryModelsCommand(),
		readCommand(),
	)
	command.AddCommand(renderCommands()...)
	return command
}
