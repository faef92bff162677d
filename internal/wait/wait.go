// Package wait sleeps in a way that a context can cut short.
package wait

import (
	"context"
	"time"
)

// For reports whether ctx outlasted the wait.
func For(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}
