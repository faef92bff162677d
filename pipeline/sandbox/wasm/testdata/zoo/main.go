// Zoo is a topology whose bolt does whatever each tuple says.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

type numbers struct {
	out    pipeline.Emitter
	unsent []int
}

func (s *numbers) Next() error {
	if len(s.unsent) == 0 {
		return io.EOF
	}
	s.out.Emit(s.unsent[0], fmt.Sprint("hold ", s.unsent[0]))
	s.unsent = s.unsent[1:]
	return nil
}

func (s *numbers) Ack(any)              {}
func (s *numbers) Fail(id any, _ error) { s.unsent = append(s.unsent, id.(int)) }

type beast struct {
	held   []pipeline.Anchor
	texts  []string
	hoard  [][]byte
	refuse bool
}

func (b *beast) Execute(tuple pipeline.Tuple, out *pipeline.Output) error {
	if tuple.Key == "sink" {
		return nil
	}
	order, rest, _ := strings.Cut(tuple.Text(), " ")
	switch order {
	case "echo":
		out.Send(pipeline.Message{Key: tuple.Key, Payload: rest})
	case "hold":
		if b.refuse = !b.refuse; b.refuse {
			out.Fail()
		} else {
			b.held, b.texts = append(b.held, out.Hold()), append(b.texts, rest)
		}
	case "direct":
		out.Send(pipeline.Message{Stream: "direct", To: out.Targets()["direct"][0], Payload: rest})
	case "look":
		_, fileErr := os.ReadDir("/")
		_, netErr := net.Dial("tcp", rest)
		out.Emit(fmt.Sprint(fileErr != nil, netErr != nil, len(os.Environ()), time.Now().Year()))
	case "err":
		return errors.New(rest)
	case "panic":
		panic(rest)
	case "exit":
		os.Exit(3)
	case "loop":
		for {
		}
	case "hoard":
		for {
			b.hoard = append(b.hoard, make([]byte, 32<<20))
		}
	}
	return nil
}

func (b *beast) Tick(_ time.Time, out *pipeline.Output) error {
	if len(b.held) > 0 {
		out.Resume(b.held...)
		out.Emit(strings.Join(b.texts, " "))
		b.held, b.texts = nil, nil
	}
	return nil
}

func main() {
	b := pipeline.NewBuilder("zoo")
	b.SetSpout("orders", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		return &numbers{out, []int{1, 2, 3, 4, 5}}, nil
	})
	b.SetBolt("beast", func(pipeline.Task) (pipeline.Bolt, error) { return &beast{}, nil }).Shuffle("orders").TickEvery(20 * time.Millisecond)
	b.Output("out").Shuffle("beast").Direct("beast").Stream("direct")
	guest.Main(b)
}
