package child

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/mobilestorm/mobilestorm/codec"
)

// streamMessage is a unit, a sound or, last of all, why there are no more.
type streamMessage struct {
	Unit  codec.AccessUnit
	Sound *codec.Sound
	Error string
}

// Stream runs a child that calls [ServeStream], once for each connection.
func Stream(args ...string) codec.Stream {
	return func(ctx context.Context, deliver func(codec.AccessUnit)) error {
		process, err := Start(args...)
		if err != nil {
			return err
		}
		kill := func() { _ = process.Close() } // It may have ended already.
		defer context.AfterFunc(ctx, kill)()

		hear := codec.Listener(ctx)
		_ = cbor.NewEncoder(process).Encode(hear != nil) // If the child has gone, so has its answer.
		var message streamMessage
		for decoder := cbor.NewDecoder(process); decoder.Decode(&message) == nil && message.Error == ""; {
			if message.Sound != nil {
				hear(*message.Sound)
			} else {
				deliver(message.Unit)
			}
			message = streamMessage{}
		}
		kill()
		exit := process.Wait()
		if message.Error != "" {
			return errors.New(message.Error)
		}
		return fmt.Errorf("the process that reads the file stopped: %w", exit)
	}
}

// ServeStream passes a stream to the parent, until either ends.
func ServeStream(stream codec.Stream) {
	parent := Parent()
	var wantSound bool
	if cbor.NewDecoder(parent).Decode(&wantSound) != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, parent) // However this ends, the parent has gone.
		stop()
	}()
	encoder := cbor.NewEncoder(parent)
	send := func(message streamMessage) {
		if encoder.Encode(message) != nil {
			stop()
		}
	}
	if wantSound {
		ctx = codec.WithListener(ctx, func(sound codec.Sound) { send(streamMessage{Sound: &sound}) })
	}
	err := stream(ctx, func(unit codec.AccessUnit) { send(streamMessage{Unit: unit}) })
	send(streamMessage{Error: fmt.Sprint(err)})
}
