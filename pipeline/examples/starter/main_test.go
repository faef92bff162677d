package main

import (
	"context"
	"testing"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// Run runs the whole topology in this process, with no cluster.
func TestGreetingsAreShouted(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	outputs := map[string]bool{}
	err := topology().Run(ctx, func(_ string, tuple pipeline.Tuple) {
		if outputs[tuple.Text()] = true; len(outputs) == 2 {
			stop()
		}
	})
	if !outputs["HELLO 1!"] || !outputs["HELLO 2!"] {
		t.Errorf("got %v, and then: %v", outputs, err)
	}
}
