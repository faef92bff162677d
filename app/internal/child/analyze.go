package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// AnalyzeCommand is the child that calls [ServeAnalysis].
const AnalyzeCommand = "analyze"

// finding is a result or, without one, the end. The parent sends settings, then units, then null.
type finding struct {
	Result *video.Result
	// PTS is the result's, which that leaves out when it is encoded.
	PTS   time.Duration
	Error string
}

// Analyze analyses units in a child process, until they are closed, ctx ends or the child fails.
func Analyze(ctx context.Context, settings facedetect.Settings, units <-chan codec.AccessUnit, deliver func(video.Result)) error {
	c, err := startCaller[any, any](ctx, "analyses video", AnalyzeCommand)
	if err != nil {
		return err
	}
	defer c.close() //nolint:errcheck // It is killed, which is no news.
	go func() {
		// If the child has gone, reading says so.
		err := c.encoder.Encode(settings)
		for unit := range units {
			if err == nil {
				err = c.encoder.Encode(unit)
			}
		}
		_ = c.encoder.Encode(nil)
	}()
	for {
		var got finding
		switch {
		case c.decoder.Decode(&got) != nil:
			return fmt.Errorf("the process that %s stopped: %w", c.job, errors.Join(ctx.Err(), c.close()))
		case got.Error != "":
			return errors.New(got.Error)
		case got.Result == nil:
			return nil
		}
		got.Result.PTS = got.PTS
		deliver(*got.Result)
	}
}

// ServeAnalysis is the child's side of [Analyze]. It uses one core, to leave the rest to live video.
func ServeAnalysis(engine *video.Engine) error {
	parent := Parent()
	encoder, units := cbor.NewEncoder(parent), parentUnits{cbor.NewDecoder(parent)}
	var settings facedetect.Settings
	if err := units.Decode(&settings); err != nil {
		return err
	}
	err := video.Analyze(context.Background(), units, settings, engine, 1, func(result video.Result) error {
		return encoder.Encode(finding{Result: &result, PTS: result.PTS})
	})
	if err != nil {
		return encoder.Encode(finding{Error: err.Error()})
	}
	return encoder.Encode(finding{})
}

type parentUnits struct{ *cbor.Decoder }

func (p parentUnits) Read() (codec.AccessUnit, error) {
	var unit *codec.AccessUnit
	if err := p.Decode(&unit); err != nil {
		return codec.AccessUnit{}, io.ErrUnexpectedEOF
	} else if unit == nil {
		return codec.AccessUnit{}, io.EOF
	}
	return *unit, nil
}
