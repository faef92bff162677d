package cli

import (
	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/batch"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// readCommand is the child that reads a batch job's recording.
func readCommand() *cobra.Command {
	return &cobra.Command{
		Use:  batch.ReadCommand + " FILE",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return batch.ServeFile(func() (video.Source, error) { return ffmpeg.Open(args[0]) })
		},
	}
}
