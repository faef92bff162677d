package child

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// RenderCommand is the child that calls [ServeRender].
const RenderCommand = "render"

const (
	// maxBacklog is how many pictures may wait before some are decoded and not shown, to catch up.
	maxBacklog = 4
	// longestFreeze keeps pictures coming on a machine too slow ever to catch up.
	longestFreeze = 500 * time.Millisecond
)

// renderRequest has options in the first call, then an input in each, and neither at the end.
type renderRequest struct {
	Options *render.Options
	Input   *render.Input
}

// Render renders inputs in a child process, until ctx ends, inputs is closed or the child fails.
// It leaves pictures out while inputs back up.
func Render(ctx context.Context, options render.Options, inputs <-chan render.Input, deliver func(codec.AccessUnit)) error {
	renderer, err := startCaller[renderRequest, []codec.AccessUnit](ctx, "renders video", RenderCommand)
	if err != nil {
		return err
	}
	defer renderer.close() //nolint:errcheck // It is killed, which is no news.
	ask := func(request renderRequest) error {
		units, err := renderer.call(request)
		for _, unit := range units {
			deliver(unit)
		}
		return err
	}
	var showBy time.Time
	for err = ask(renderRequest{Options: &options}); err == nil; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case input, open := <-inputs:
			if !open {
				return ask(renderRequest{})
			}
			if len(inputs) > maxBacklog && time.Now().Before(showBy) {
				input.Unit.Discard = true
			} else if !input.Unit.Discard {
				showBy = time.Now().Add(longestFreeze)
			}
			err = ask(renderRequest{Input: &input})
		}
	}
	return err
}

// Snapshot returns the latest picture of a GOP so far as a JPEG, made in a child process.
func Snapshot(ctx context.Context, options render.Options, gop []render.Input) (jpeg []byte, err error) {
	if len(gop) == 0 {
		return nil, errors.New("the camera has no picture yet")
	}
	latest := slices.MaxFunc(gop, func(a, b render.Input) int { return cmp.Compare(a.Unit.PTS, b.Unit.PTS) })
	inputs := make(chan render.Input, len(gop))
	for _, input := range gop {
		input.Unit.Discard = input.Unit.PTS != latest.Unit.PTS
		inputs <- input
	}
	close(inputs)
	options.Codec = codec.JPEG
	if err = Render(ctx, options, inputs, func(unit codec.AccessUnit) { jpeg = unit.Data }); err == nil && jpeg == nil {
		err = errors.New("the camera's latest picture is damaged; try again")
	}
	return jpeg, err
}

// ServeRender is the child's side of [Render].
func ServeRender(newRenderer func(render.Options, func(codec.AccessUnit) error) *render.Renderer) {
	var renderer *render.Renderer
	var units []codec.AccessUnit
	serve(func(request renderRequest) (_ []codec.AccessUnit, err error) {
		units = nil
		switch {
		case request.Options != nil:
			renderer = newRenderer(*request.Options, func(unit codec.AccessUnit) error {
				units = append(units, unit)
				return nil
			})
		case request.Input != nil:
			err = renderer.Add(*request.Input)
		default:
			err = renderer.Flush()
		}
		return units, err
	})
}
