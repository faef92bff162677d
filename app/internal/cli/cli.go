// Package cli is the command line, and the one place that links FFmpeg and OpenCV to the rest.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/admin"
	"github.com/mobilestorm/mobilestorm/node"
)

// Run runs a command line and returns its exit status.
func Run(version string, args []string) int {
	// OpenCV loads OpenBLAS, which starts a spinning thread for each core. We never use them, and can spare our children.
	_ = os.Setenv("OPENBLAS_NUM_THREADS", "1") // It fails only for a malformed name.
	root := rootCommand(version)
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

func rootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "mobilestorm",
		Short: "Find faces in live video, on the machines that are in the room",
		Example: `  mobilestorm serve --demo
  mobilestorm node --join 'https://192.168.1.20:8443/join#...'
  mobilestorm analyze talk.mp4 > faces.jsonl`,
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(version), nodeCommand(), analyzeCommand(), benchCommand(), doctorCommand(), workerCommand())
	root.AddCommand(admin.Commands()...)
	borrowExamples(root)
	return root
}

// borrowExamples gives each group of commands the first example of each of its members.
func borrowExamples(group *cobra.Command) {
	var lines []string
	for _, member := range group.Commands() {
		borrowExamples(member)
		if first, _, _ := strings.Cut(member.Example, "\n"); first != "" && !strings.HasSuffix(first, `\`) {
			lines = append(lines, first)
		}
	}
	group.Example = cmp.Or(group.Example, strings.Join(lines, "\n"))
}

func checkExecutors(executors, least int) error {
	if executors < least || executors > node.MaxExecutors {
		return fmt.Errorf("--executors must be from %d to %d, not %d", least, node.MaxExecutors, executors)
	}
	return nil
}
