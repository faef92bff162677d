//go:build !wasip1

package guest

import (
	"context"
	"fmt"
	"os"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Main runs the topology. It must be the last thing that main does.
func Main(topology *pipeline.Builder) {
	err := topology.Run(context.Background(), func(output string, tuple pipeline.Tuple) {
		fmt.Printf("%s\t%s\t%s\n", output, tuple.Key, tuple.Text())
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
