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
	out    *pipeline.SpoutOutput
	unsent []string
}

func (s *lines) Next() error {
	if len(s.unsent) == 0 {
		return io.EOF
	}
	line := s.unsent[0]
	s.unsent = s.unsent[1:]
	return s.out.Emit(line, []byte(line))
}

func (s *lines) Ack(any)              {}
func (s *lines) Fail(id any, _ error) { s.unsent = append(s.unsent, id.(string)) }

func Example() {
	b := pipeline.NewBuilder("word count")
	b.Spout("lines")
	b.Bolt("split").Tasks(2).Shuffle("lines")
	b.Bolt("count").AtHome().Shuffle("split")
	topology, err := b.Build()
	if err != nil {
		panic(err)
	}

	counts := map[string]int{}
	registry := pipeline.Registry{
		Spouts: map[string]pipeline.SpoutFactory{
			"lines": func(_ pipeline.Task, out *pipeline.SpoutOutput) (pipeline.Spout, error) {
				return &lines{out, []string{"the doors open", "the band plays"}}, nil
			},
		},
		Bolts: map[string]pipeline.BoltFactory{
			"split": pipeline.BoltFunc(func(tuple pipeline.Tuple, out *pipeline.Output) error {
				for word := range strings.FieldsSeq(string(tuple.Payload.([]byte))) {
					out.Emit([]byte(word))
				}
				return nil
			}).Factory,
			"count": pipeline.BoltFunc(func(tuple pipeline.Tuple, _ *pipeline.Output) error {
				counts[string(tuple.Payload.([]byte))]++
				return nil
			}).Factory,
		},
	}
	if err := pipeline.RunLocal(context.Background(), topology, registry, 2, nil); err != nil {
		panic(err)
	}
	fmt.Println(counts)
	// Output: map[band:1 doors:1 open:1 plays:1 the:2]
}
