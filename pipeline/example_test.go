package pipeline_test

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// lines emits each of its lines until it is acknowledged.
type lines struct {
	out    pipeline.Emitter
	unsent []string
}

func (s *lines) Next() error {
	if len(s.unsent) == 0 {
		return io.EOF
	}
	s.out.Emit(s.unsent[0], s.unsent[0])
	s.unsent = s.unsent[1:]
	return nil
}

func (s *lines) Ack(any)              {}
func (s *lines) Fail(id any, _ error) { s.unsent = append(s.unsent, id.(string)) }

func split(tuple pipeline.Tuple, out *pipeline.Output) error {
	for word := range strings.FieldsSeq(tuple.Text()) {
		out.Send(pipeline.Message{Key: word})
	}
	return nil
}

type counter map[string]int

func (c counter) Execute(tuple pipeline.Tuple, _ *pipeline.Output) error {
	c[tuple.Key]++
	return nil
}

func (c counter) Finish(out *pipeline.Output) error {
	for word, count := range c {
		out.Send(pipeline.Message{Key: word, Payload: fmt.Sprint(count)})
	}
	return nil
}

func Example() {
	b := pipeline.NewBuilder("word count").Finite()
	b.SetSpout("lines", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		return &lines{out, []string{"the doors open", "the band plays"}}, nil
	})
	b.SetBoltFunc("split", split).Shuffle("lines")
	b.SetBolt("count", func(pipeline.Task) (pipeline.Bolt, error) { return counter{}, nil }).Fields("split")
	b.Output("totals").Shuffle("count")

	if err := b.Run(context.Background(), func(_ string, tuple pipeline.Tuple) { fmt.Println(tuple.Key, tuple.Text()) }); err != nil {
		panic(err)
	}
	// Unordered output:
	// the 2
	// doors 1
	// open 1
	// band 1
	// plays 1
}
