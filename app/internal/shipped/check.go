package shipped

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/camera"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox/wasm"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// Checked is a topology that can run, with its code as it is shipped.
type Checked struct {
	Topology pipeline.Topology
	Code     []byte
	// Cameras are those that it takes from.
	Cameras []string
}

// Check names the first thing that keeps a submission from running.
func Check(ctx context.Context, request api.NewTopology) (c Checked, err error) {
	var declared pipeline.Topology
	if c.Code, declared, err = checkModule(ctx, request.Module); err != nil {
		return c, err
	}
	if c.Topology = declared; request.JSON != nil {
		c.Topology = pipeline.Topology{Name: declared.Name, Timeout: declared.Timeout}
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(request.JSON, []byte("\ufeff"))))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&c.Topology); err != nil {
			return c, fmt.Errorf("the topology's JSON: %w", err)
		}
	}
	c.Topology.Name = cmp.Or(request.Name, c.Topology.Name)
	if err := c.Topology.Sort(); err != nil {
		return c, err
	}
	if err := c.Topology.Validate(); err != nil {
		return c, err
	}
	for _, component := range c.Topology.Components {
		if err := c.checkComponent(component, declared); err != nil {
			return c, fmt.Errorf("topology %q: component %q: %w", c.Topology.Name, component.Name, err)
		}
	}
	return c, nil
}

func checkModule(ctx context.Context, module []byte) (code []byte, declared pipeline.Topology, err error) {
	var program sandbox.Program
	if code, err = sandbox.Pack(module); err == nil {
		program, err = wasm.Compile.Load(ctx, code)
	}
	if err != nil {
		return nil, declared, fmt.Errorf("the module cannot be run: %w", err)
	}
	defer program.Close()
	declared, err = program.Describe()
	return code, declared, err
}

func (c *Checked) checkComponent(component pipeline.Component, declared pipeline.Topology) error {
	for _, input := range component.Inputs {
		sender, _ := c.Topology.Component(input.From)
		from := sender.Kind
		switch {
		case from == camera.DecoderKind && (!input.Together || !component.IsUsers()):
			return fmt.Errorf("the frames of %q are too large to send; subscribe a bolt of your own with Together", input.From)
		case (from == camera.VideoKind) != (component.Kind == camera.DecoderKind) || from == camera.VideoKind && input.Grouping != pipeline.Deadline:
			return errors.New("a camera's video goes only to its own decoder; add both with camera.Frames")
		}
	}
	switch isSpout := component.IsSpout(); {
	case component.IsUsers():
		if code, _ := declared.Component(component.Name); !code.IsUsers() || code.IsSpout() != isSpout {
			return errors.New("the module has no code for it")
		}
	case isSpout && (component.Kind == camera.ResultsKind || component.Kind == camera.VideoKind):
		var config camera.Config
		if err := (pipeline.Task{Component: component.Name, RawConfig: component.Config}).Config(&config); err != nil {
			return err
		}
		if c.Cameras = append(c.Cameras, config.Camera); c.Topology.Finite {
			return errors.New("a camera never ends, so the topology cannot be finite")
		}
	case !isSpout && (component.Kind == pipeline.OutputKind && component.Home || component.Kind == camera.DecoderKind && !component.Home):
	default:
		return fmt.Errorf("kind %q is unknown here; give it code with SetSpout or SetBolt", component.Kind)
	}
	return nil
}
