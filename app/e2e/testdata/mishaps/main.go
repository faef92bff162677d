// Mishaps is a topology that has its bolt go wrong in one way after another, and outputs what came of each.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

type orders struct {
	out     pipeline.Emitter
	left    []string
	waiting bool
}

// Next repeats the orders for ever, since one may fail for want of a node.
func (s *orders) Next() error {
	if !s.waiting {
		s.out.Emit(0, s.left[0])
		s.left, s.waiting = append(s.left[1:], s.left[0]), true
	}
	return nil
}

func (s *orders) Ack(any) { s.waiting = false }

func (s *orders) Fail(_ any, cause error) {
	s.out.Send(nil, pipeline.Message{Stream: "failures", Payload: cause.Error(), Unanchored: true})
	s.waiting = false
}

var hoard [][]byte

func obey(tuple pipeline.Tuple, out *pipeline.Output) error {
	switch tuple.Text() {
	case "loop":
		for {
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 32<<20))
		}
	case "exit":
		os.Exit(3)
	}
	fmt.Println("printing is harmless")
	time.Sleep(time.Millisecond)
	_, err := os.ReadDir("/")
	out.Emit(fmt.Sprint("files ", err == nil, ", variables ", len(os.Environ()), ", year ", time.Now().Year(), ", random ", rand.Text() != rand.Text()))
	return nil
}

func main() {
	b := pipeline.NewBuilder("mishaps")
	b.SetSpout("orders", func(_ pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
		return &orders{out: out, left: []string{"look", "loop", "hoard", "exit"}}, nil
	})
	b.SetBolt("obey", pipeline.BoltFunc(obey).Factory).Shuffle("orders")
	b.Output("out").Shuffle("obey").Shuffle("orders").Stream("failures")
	guest.Main(b)
}
