package batch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// ReadCommand is the child's command that calls [ServeFile]. It takes the file's path.
const ReadCommand = "read"

// readerMessage is a unit or, last of all, the end of the file.
type readerMessage struct {
	_     struct{} `cbor:",toarray"`
	Unit  codec.AccessUnit
	Ended bool
	// Fault is why the file ended early.
	Fault string
}

// ServeFile passes a file's units to the parent, as fast as it takes them.
func ServeFile(open func() (video.Source, error)) error {
	parent := bufio.NewWriter(child.Parent())
	encoder := cbor.NewEncoder(parent)
	source, ended := open()
	for ended == nil {
		var message readerMessage
		if message.Unit, ended = source.Read(); ended == nil && encoder.Encode(message) != nil {
			return nil // The parent wants no more.
		}
	}
	last := readerMessage{Ended: true}
	if !errors.Is(ended, io.EOF) {
		last.Fault = ended.Error()
	}
	return errors.Join(encoder.Encode(last), parent.Flush())
}

// fileError is a fault of the recording itself.
type fileError string

func (e fileError) Error() string { return string(e) }

// reader is a [video.Source] that keeps FFmpeg out of this process.
type reader struct {
	decoder *cbor.Decoder
	close   func()
}

func openReader(ctx context.Context, path string) (*reader, error) {
	process, err := child.Start(ReadCommand, path)
	if err != nil {
		return nil, err
	}
	kill := func() { _ = process.Close() } // It may have ended already.
	stopWatching := context.AfterFunc(ctx, kill)
	return &reader{cbor.NewDecoder(process), func() {
		stopWatching()
		kill()
		_ = process.Wait() // It was killed.
	}}, nil
}

func (r *reader) Read() (codec.AccessUnit, error) {
	var message readerMessage
	switch err := r.decoder.Decode(&message); {
	case err != nil:
		return message.Unit, fmt.Errorf("the process that reads the recording stopped: %s", err.Error())
	case message.Fault != "":
		return message.Unit, fileError(message.Fault)
	case message.Ended:
		return message.Unit, io.EOF
	}
	return message.Unit, nil
}

// survey counts a recording's units, and names their codec.
func survey(ctx context.Context, path string) (units int, codecName string, err error) {
	r, err := openReader(ctx, path)
	if err != nil {
		return 0, "", err
	}
	defer r.close()
	for ; ; units++ {
		unit, err := r.Read()
		if _, brokeOff := errors.AsType[fileError](err); units > 0 && (brokeOff || errors.Is(err, io.EOF)) {
			return units, codecName, nil
		} else if errors.Is(err, io.EOF) {
			return 0, "", fileError(path + " has no video that can be decoded")
		} else if err != nil {
			return 0, "", err
		}
		if unit.Format != nil {
			codecName = unit.Format.Codec
		}
	}
}
