package child

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// answerWithin is far longer than any call takes, so a child that takes longer has hung.
const answerWithin = 20 * time.Second

var errHung = errors.New("it did not answer")

type answer[Reply any] struct {
	Reply Reply
	Error string
}

// caller has a child, which runs [serve], do one thing at a time.
type caller[Request, Reply any] struct {
	job     string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	encoder *cbor.Encoder
	decoder *cbor.Decoder
	// close ends the child, and says how it ended.
	close func() error
}

// startCaller starts a child that lives until ctx ends or close is called. job says what it does, for errors.
func startCaller[Request, Reply any](ctx context.Context, job string, args ...string) (*caller[Request, Reply], error) {
	process, err := Start(args...)
	if err != nil {
		return nil, err
	}
	c := &caller[Request, Reply]{job: job, encoder: cbor.NewEncoder(process), decoder: cbor.NewDecoder(process)}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() { _ = process.Close() }) // It may have ended already.
	c.close = sync.OnceValue(func() error {
		c.cancel(nil)
		return process.Wait()
	})
	return c, nil
}

func (c *caller[Request, Reply]) call(request Request) (Reply, error) {
	defer time.AfterFunc(answerWithin, func() { c.cancel(errHung) }).Stop()
	var got answer[Reply]
	if c.encoder.Encode(request) != nil || c.decoder.Decode(&got) != nil {
		cause := context.Cause(c.ctx)
		if cause == nil {
			cause = c.close()
		}
		return got.Reply, fmt.Errorf("the process that %s stopped: %w", c.job, cause)
	}
	if got.Error != "" {
		return got.Reply, errors.New(got.Error)
	}
	return got.Reply, nil
}

// serve answers the parent's calls until it goes.
func serve[Request, Reply any](handle func(Request) (Reply, error)) {
	parent := Parent()
	for encoder, decoder := cbor.NewEncoder(parent), cbor.NewDecoder(parent); ; {
		var request Request
		if decoder.Decode(&request) != nil {
			return
		}
		reply, err := handle(request)
		out := answer[Reply]{Reply: reply}
		if err != nil {
			out.Error = err.Error()
		}
		if encoder.Encode(out) != nil {
			return
		}
	}
}
