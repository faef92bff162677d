package codec

import (
	"context"
	"fmt"
)

// MaxPixels is the largest picture that is decoded. It bounds the memory that a stream can claim.
const MaxPixels = 8192 * 8192

// CheckSize refuses a format whose pictures no decoder would take. A nil one passes.
func (f *Format) CheckSize() error {
	if f != nil && f.Width*f.Height > MaxPixels {
		return fmt.Errorf("the picture is %d×%d, which is over the limit of %d megapixels; lower the camera's resolution",
			f.Width, f.Height, MaxPixels/1_000_000)
	}
	return nil
}

// Reception is what a [Stream] has seen since its last report that its units do not show.
type Reception struct {
	// Packets arrived, and Lost ones never did.
	Packets, Lost int
	// Oversized pictures were too large to take.
	Oversized int
	// Refreshes are pictures that the camera sends in place of key units, but at which its stream
	// cannot be cut: those of intra-refresh and open GOPs.
	Refreshes int
}

type monitorKey struct{}

// WithMonitor asks a [Stream] that is run with the returned context to report about once a second,
// if it comes over a network. report must not block. If it returns true, the next of the Refreshes
// comes as a key unit, from which a new decoder has a whole picture only some frames later.
func WithMonitor(ctx context.Context, report func(Reception) (restart bool)) context.Context {
	return context.WithValue(ctx, monitorKey{}, report)
}

// Report tells the context's monitor, if it has one, and returns its answer.
func (r Reception) Report(ctx context.Context) (restart bool) {
	report, ok := ctx.Value(monitorKey{}).(func(Reception) bool)
	return ok && report(r)
}
