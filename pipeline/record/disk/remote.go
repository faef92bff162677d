package disk

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// Remote is the [Disk] of another machine. It sends a message to [Serve] there, and returns the answer.
type Remote func(ctx context.Context, message []byte) ([]byte, error)

type answer struct {
	Reply Reply
	Error string
}

// Do sends long data a [Piece] at a time.
func (r Remote) Do(ctx context.Context, request Request) (Reply, error) {
	for len(request.Data) > Piece {
		piece := request
		piece.Data, piece.More = request.Data[:Piece], true
		if _, err := r.Do(ctx, piece); err != nil {
			return Reply{}, err
		}
		request.Data, request.Offset = request.Data[Piece:], request.Offset+Piece
	}
	message, err := cbor.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	if message, err = r(ctx, message); err != nil {
		return Reply{}, err
	}
	var got answer
	if err := cbor.Unmarshal(message, &got); err != nil || got.Error == "" {
		return got.Reply, err
	}
	for _, known := range []error{ErrMissing, ErrFull, ErrNoFile} {
		if detail, ok := strings.CutPrefix(got.Error, known.Error()); ok {
			return Reply{}, fmt.Errorf("%w%s", known, detail)
		}
	}
	return Reply{}, errors.New(got.Error)
}

// Serve answers one message of a [Remote].
func Serve(ctx context.Context, disk Disk, message []byte) []byte {
	var request Request
	var out answer
	err := cbor.Unmarshal(message, &request)
	if err == nil {
		out.Reply, err = disk.Do(ctx, request)
	}
	if err != nil {
		out.Error = strings.ToValidUTF8(err.Error(), "?")
	}
	message, _ = cbor.Marshal(out) // It holds only numbers, text and bytes.
	return message
}
