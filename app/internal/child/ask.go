package child

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Ask runs a child that calls [Answer], and gives it up after a time. job says what it does, for errors.
func Ask[Reply any](ctx context.Context, within time.Duration, job string, args ...string) (reply Reply, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, within, fmt.Errorf("%w within %v", errHung, within))
	defer cancel()
	c, err := startCaller[struct{}, Reply](ctx, job, args...)
	if err != nil {
		return reply, err
	}
	// A process that is stuck in a driver may outlast its killing, so nobody waits for it.
	defer func() { go c.close() }() //nolint:errcheck // It was killed.
	return c.call(struct{}{})
}

// Answer gives the parent one reply.
func Answer[Reply any](find func() (Reply, error)) {
	time.AfterFunc(answerWithin, func() { os.Exit(1) }) // The parent may have gone while find hangs.
	serve(func(struct{}) (Reply, error) { return find() })
}
