// This is a small topology to start from. "go run ." runs it here, "go test" tests it,
// and "mobilestorm topology submit ." runs it on a cluster.
package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

func main() { guest.Main(topology()) }

func topology() *pipeline.Builder {
	b := pipeline.NewBuilder("starter")
	b.SetSpout("greetings", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		return &greetings{out: out}, nil
	})
	b.SetBoltFunc("shout", shout).Shuffle("greetings")
	b.Output("out").Shuffle("shout")
	return b
}

// shout is a bolt. It has a task on each executor of the cluster, and each gets a share of the tuples.
func shout(tuple pipeline.Tuple, out *pipeline.Output) error {
	out.Emit(strings.ToUpper(tuple.Text()) + "!")
	return nil
}

// greetings is a spout, which runs on the appliance. It emits a numbered greeting twice a second.
type greetings struct {
	out    pipeline.Emitter
	due    time.Time
	count  int
	failed []int
}

func (g *greetings) Next() error {
	if g.out.Now().Before(g.due) {
		return nil
	}
	g.due = g.out.Now().Add(500 * time.Millisecond)
	number := g.count + 1
	if len(g.failed) > 0 {
		number, g.failed = g.failed[0], g.failed[1:]
	} else {
		g.count = number
	}
	g.out.Emit(number, fmt.Sprint("hello ", number))
	return nil
}

func (g *greetings) Ack(any) {}

// Fail has a greeting sent again, as when its node has gone.
func (g *greetings) Fail(id any, _ error) { g.failed = append(g.failed, id.(int)) }
