package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Builder assembles a [Topology], and the code of its components.
type Builder struct {
	topology Topology
	// These hold the code of SetSpout and SetBolt, by name.
	spouts map[string]func(Task, Emitter) (Spout, error)
	bolts  map[string]BoltFactory
	err    error
}

// Declarer sets up the component that was just added to a [Builder].
type Declarer struct {
	builder *Builder
	index   int
}

// NewBuilder starts a topology whose trees time out after 30 seconds without progress.
func NewBuilder(name string) *Builder {
	return &Builder{
		topology: Topology{Name: name, Timeout: 30 * time.Second},
		spouts:   map[string]func(Task, Emitter) (Spout, error){}, bolts: map[string]BoltFactory{},
	}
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

// Finite sets [Topology.Finite].
func (b *Builder) Finite() *Builder {
	b.topology.Finite = true
	return b
}

// TimeLimit sets [Topology.TimeLimit].
func (b *Builder) TimeLimit(limit time.Duration) *Builder {
	b.topology.TimeLimit = limit
	return b
}

// SetSpout adds a spout with its code. A test can call it again with the same name to put its own in that place.
func (b *Builder) SetSpout(name string, open func(Task, Emitter) (Spout, error)) Declarer {
	b.spouts[name] = open
	if i := b.topology.index(name); i >= 0 && b.topology.Components[i].IsSpout() {
		return Declarer{b, i}.Kind(usersKind + name)
	}
	return b.Spout(name).Kind(usersKind + name)
}

// SetBolt adds a bolt with its code. Give it at least one input.
func (b *Builder) SetBolt(name string, open BoltFactory) Declarer {
	b.bolts[name] = open
	return b.Bolt(name).Kind(usersKind + name)
}

// SetBoltFunc is SetBolt for a bolt with no state.
func (b *Builder) SetBoltFunc(name string, execute BoltFunc) Declarer {
	return b.SetBolt(name, execute.Factory)
}

// Output adds a bolt that shows what it gets to "mobilestorm topology tail", or to [Builder.Run].
func (b *Builder) Output(name string) Declarer { return b.Bolt(name).Kind(OutputKind).AtHome() }

// OpenSpout makes a spout that was given to SetSpout.
func (b *Builder) OpenSpout(task Task, out Emitter) (Spout, error) {
	if open := b.spouts[task.Component]; open != nil {
		return open(task, out)
	}
	return nil, fmt.Errorf("the code has no spout %q", task.Component)
}

// OpenBolt makes a bolt that was given to SetBolt.
func (b *Builder) OpenBolt(task Task) (Bolt, error) {
	if open := b.bolts[task.Component]; open != nil {
		return open(task)
	}
	return nil, fmt.Errorf("the code has no bolt %q", task.Component)
}

// Spout adds a spout whose code is in a [Registry], under its name.
func (b *Builder) Spout(name string) Declarer { return b.Bolt(name).AtHome() }

// Bolt adds a bolt whose code is in a [Registry], under its name. Give it at least one input.
func (b *Builder) Bolt(name string) Declarer {
	b.topology.Components = append(b.topology.Components, Component{Name: name, Kind: name})
	return Declarer{b, len(b.topology.Components) - 1}
}

// Build returns the topology, or what is wrong with it.
func (b *Builder) Build() (Topology, error) {
	topology := b.topology
	if err := errors.Join(b.err, topology.Sort()); err != nil {
		return topology, err
	}
	return topology, topology.Validate()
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

// TickEvery sets [Component.Tick].
func (d Declarer) TickEvery(interval time.Duration) Declarer {
	d.component().Tick = interval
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

// Stream changes the input that was just added to a stream other than the default.
func (d Declarer) Stream(name string) Declarer {
	if inputs := d.component().Inputs; len(inputs) > 0 {
		inputs[len(inputs)-1].Stream = name
	} else {
		d.builder.err = fmt.Errorf("%q names stream %q before it has an input", d.component().Name, name)
	}
	return d
}

// Shuffle subscribes the bolt to a component by [Shuffle] grouping.
func (d Declarer) Shuffle(from string) Declarer { return d.Input(Input{From: from, Grouping: Shuffle}) }

// LocalOrShuffle subscribes the bolt to a component by [LocalOrShuffle] grouping.
func (d Declarer) LocalOrShuffle(from string) Declarer {
	return d.Input(Input{From: from, Grouping: LocalOrShuffle})
}

// Fields subscribes the bolt to a component by [Fields] grouping.
func (d Declarer) Fields(from string) Declarer { return d.Input(Input{From: from, Grouping: Fields}) }

// All subscribes the bolt to a component by [All] grouping.
func (d Declarer) All(from string) Declarer { return d.Input(Input{From: from, Grouping: All}) }

// Global subscribes the bolt to a component by [Global] grouping.
func (d Declarer) Global(from string) Declarer { return d.Input(Input{From: from, Grouping: Global}) }

// Direct subscribes the bolt to a component by [Direct] grouping.
func (d Declarer) Direct(from string) Declarer { return d.Input(Input{From: from, Grouping: Direct}) }

// None subscribes the bolt to a component by [None] grouping.
func (d Declarer) None(from string) Declarer { return d.Input(Input{From: from, Grouping: None}) }

// Deadline subscribes the bolt to a component by [Deadline] grouping.
func (d Declarer) Deadline(from string) Declarer {
	return d.Input(Input{From: from, Grouping: Deadline})
}

// Together is LocalOrShuffle with a promise that there is always a local task. See [Input.Together].
func (d Declarer) Together(from string) Declarer {
	return d.Input(Input{From: from, Grouping: LocalOrShuffle, Together: true})
}
