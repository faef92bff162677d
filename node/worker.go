package node

import (
	"io"
	"log/slog"

	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// workerControl is a control message between a supervisor and its worker.
// Every other channel of their link stands for one appliance.
type workerControl struct {
	// Ready is the worker's first message.
	Ready bool `json:"ready,omitempty"`
	// Decoder names the decoder that the worker now uses.
	Decoder string `json:"decoder,omitempty"`
	// Closed is a channel whose appliance has gone.
	Closed uint32 `json:"closed,omitempty"`
}

// ServeWorker runs tasks for the appliances that a supervisor passes on, until the supervisor goes away.
// decoders, if not nil, yields the name of the decoder in use whenever that changes, for the node's card.
func ServeWorker(worker *pipeline.Worker, supervisor io.ReadWriteCloser, decoders <-chan string) {
	conn := link.New(supervisor, link.MaxMessage)
	defer conn.Close()
	conn.Channel(ControlChannel).SendJSON(workerControl{Ready: true})
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case name := <-decoders:
				conn.Channel(ControlChannel).SendJSON(workerControl{Decoder: name})
			case <-done:
				return
			}
		}
	}()

	homes := map[uint32]*pipeline.Peer{}
	forget := func(channel uint32) {
		if home := homes[channel]; home != nil {
			home.Close(link.ErrClosed)
			delete(homes, channel)
		}
	}
	_ = Listen(conn, // However the link ends, the supervisor has gone.
		func(control workerControl) error {
			forget(control.Closed)
			return nil
		},
		func(channel uint32, message []byte) error {
			if homes[channel] == nil {
				homes[channel] = worker.Serve(conn.Channel(channel))
			}
			err := homes[channel].Receive(message)
			if err != nil {
				slog.Error("the worker cannot follow an appliance", "error", err)
			}
			return err
		})
	for channel := range homes {
		forget(channel)
	}
}
