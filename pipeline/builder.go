package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Builder assembles a [Topology], component by component in the order that tuples flow.
type Builder struct {
	topology Topology
	err      error
}

// Declarer sets up the component that was just added to a [Builder].
type Declarer struct {
	builder *Builder
	index   int
}

// NewBuilder starts a topology whose trees time out after 30 seconds without progress.
func NewBuilder(name string) *Builder {
	return &Builder{topology: Topology{Name: name, Timeout: 30 * time.Second}}
}

// Timeout sets [Topology.Timeout].
func (b *Builder) Timeout(timeout time.Duration) *Builder {
	b.topology.Timeout = timeout
	return b
}

// MaxPending sets [Topology.MaxPending].
func (b *Builder) MaxPending(tuples int) *Builder {
	b.topology.MaxPending = tuples
	return b
}

// Spout adds a spout, whose code is registered under its name.
func (b *Builder) Spout(name string) Declarer { return b.Bolt(name).AtHome() }

// Bolt adds a bolt, whose code is registered under its name. Give it at least one input.
func (b *Builder) Bolt(name string) Declarer {
	b.topology.Components = append(b.topology.Components, Component{Name: name, Kind: name})
	return Declarer{b, len(b.topology.Components) - 1}
}

// Build returns the topology, or what is wrong with it.
func (b *Builder) Build() (Topology, error) {
	return b.topology, errors.Join(b.err, b.topology.Validate())
}

func (d Declarer) component() *Component { return &d.builder.topology.Components[d.index] }

// Kind names the component's code, where that differs from its name.
func (d Declarer) Kind(kind string) Declarer {
	d.component().Kind = kind
	return d
}

// Tasks sets [Component.Tasks].
func (d Declarer) Tasks(most int) Declarer {
	d.component().Tasks = most
	return d
}

// AtHome sets [Component.Home].
func (d Declarer) AtHome() Declarer {
	d.component().Home = true
	return d
}

// Config gives every task of the component this value, as JSON.
func (d Declarer) Config(value any) Declarer {
	var err error
	if d.component().Config, err = json.Marshal(value); err != nil {
		d.builder.err = fmt.Errorf("configuring %q: %w", d.component().Name, err)
	}
	return d
}

// Input subscribes the bolt to any stream.
func (d Declarer) Input(input Input) Declarer {
	d.component().Inputs = append(d.component().Inputs, input)
	return d
}

// Shuffle subscribes the bolt to a component's default stream by [Shuffle].
func (d Declarer) Shuffle(from string) Declarer {
	return d.Input(Input{From: from, Grouping: Shuffle})
}

// Deadline subscribes the bolt to a spout's default stream by [Deadline].
func (d Declarer) Deadline(from string) Declarer {
	return d.Input(Input{From: from, Grouping: Deadline})
}

// LocalOrShuffle subscribes the bolt to a component's default stream by [LocalOrShuffle].
func (d Declarer) LocalOrShuffle(from string) Declarer {
	return d.Input(Input{From: from, Grouping: LocalOrShuffle})
}

// Together is LocalOrShuffle with a promise that there is always a local task. See [Input.Together].
func (d Declarer) Together(from string) Declarer {
	return d.Input(Input{From: from, Grouping: LocalOrShuffle, Together: true})
}
