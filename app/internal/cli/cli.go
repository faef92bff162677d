// Package cli is the command line, and the one place that links FFmpeg and OpenCV to the rest.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/admin"
	"github.com/mobilestorm/mobilestorm/node"
)

// Run runs a command line and returns its exit status.
func Run(version string, args []string) int {
	// OpenCV loads OpenBLAS, which starts a spinning thread for each core. We never use them, and can spare our children.
	_ = os.Setenv("OPENBLAS_NUM_THREADS", "1") // It fails only for a malformed name.
	root := &cobra.Command{
		Use:           "mobilestorm",
		Short:         "Find faces in live video, on the machines that are in the room",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(version), nodeCommand(), analyzeCommand(), doctorCommand(), workerCommand())
	root.AddCommand(admin.Commands()...)
	root.SetArgs(args)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "mobilestorm:", err)
		return 1
	}
	return 0
}

func checkExecutors(executors, least int) error {
	if executors < least || executors > node.MaxExecutors {
		return fmt.Errorf("--executors must be from %d to %d, not %d", least, node.MaxExecutors, executors)
	}
	return nil
}
