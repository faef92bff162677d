// Package doctor finds out what would keep this machine from being an appliance or a node, and says what to do.
package doctor

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/mobilestorm/mobilestorm/app/internal/appliance"
	"github.com/mobilestorm/mobilestorm/node/trust"
)

// networkLimit bounds each question that is put over the network.
const networkLimit = 5 * time.Second

type verdict string

const (
	fine verdict = "ok"
	// remark is neither good nor bad.
	remark  verdict = "-"
	warning verdict = "warn"
	problem verdict = "FAIL"
)

// report prints findings as they are made, since some take seconds.
type report struct {
	out      io.Writer
	problems int
}

func (r *report) section(title string) { fmt.Fprintln(r.out, title) }

func (r *report) add(verdict verdict, subject, format string, args ...any) {
	if verdict == problem {
		r.problems++
	}
	// Some of the text comes from drivers and other machines.
	text := strings.Join(strings.FieldsFunc(fmt.Sprintf(format, args...), unicode.IsControl), " ")
	fmt.Fprintf(r.out, "  %-4s  %-14s %s\n", verdict, subject, text)
}

func (r *report) outcome() error {
	if r.problems > 0 {
		return fmt.Errorf("%d of the checks failed", r.problems)
	}
	return nil
}

// Appliance examines this machine for "mobilestorm serve" with these options, or for the one that runs from their data folder.
func Appliance(ctx context.Context, out io.Writer, options appliance.Options) error {
	r := &report{out: out}
	r.decoders(ctx, options.Decoder)
	r.models(ctx)
	if !r.runningAppliance(ctx, options.DataDir) {
		r.futureAppliance(ctx, options)
	}
	return r.outcome()
}

// Node examines this machine for "mobilestorm node", and joins nothing.
func Node(ctx context.Context, out io.Writer, decoder string, invitation trust.Invitation) error {
	r := &report{out: out}
	r.decoders(ctx, decoder)
	r.models(ctx)
	r.invitation(ctx, invitation)
	return r.outcome()
}
