package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Grouping decides which task of a bolt gets a tuple.
type Grouping string

const (
	// Shuffle deals tuples to the tasks in turn, so that each gets an equal share.
	Shuffle Grouping = "shuffle"
	// Deadline gives each of a spout's live groups to a task that will finish it in time, going by measured speeds,
	// links, queues and failures. Other tuples are shuffled.
	Deadline Grouping = "deadline"
	// LocalOrShuffle prefers a task on the sender's executor, then those on its worker, and else shuffles.
	LocalOrShuffle Grouping = "local-or-shuffle"
)

var groupings = []Grouping{Shuffle, LocalOrShuffle, Deadline}

// DefaultStream is the stream that a component emits on unless it names another.
const DefaultStream = ""

// Topology is a graph of components. Its JSON form is what Nimbus stores and nodes are sent.
type Topology struct {
	Name string `json:"name"`
	// Components come in the order that tuples flow, which rules out cycles.
	Components []Component `json:"components"`
	// Timeout fails a tree that has made no progress for this long. Zero waits for ever.
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// MaxPending holds a spout back while this many tuples are in its trees. Zero means 1024.
	MaxPending int `json:"max_pending,omitempty"`
}

// Component is a spout if it has no inputs, and otherwise a bolt.
type Component struct {
	Name string `json:"name"`
	// Kind names its code in a [Registry].
	Kind string `json:"kind"`
	// Tasks is the most executors that it may run on. Zero means all that there are.
	Tasks int `json:"tasks,omitempty"`
	// Home gives it one task, on the home worker, that takes none of the executors. Spouts always have it.
	Home   bool            `json:"home,omitempty"`
	Config json.RawMessage `json:"config,omitempty"`
	Inputs []Input         `json:"inputs,omitempty"`
}

// Input subscribes a bolt to a stream.
type Input struct {
	From     string   `json:"from"`
	Stream   string   `json:"stream,omitempty"`
	Grouping Grouping `json:"grouping"`
	// Together marks tuples too large to send: the bolt has a task beside each of the sender's,
	// and they never leave that executor.
	Together bool `json:"together,omitempty"`
}

// IsSpout reports whether the component is a source of tuples.
func (c Component) IsSpout() bool { return len(c.Inputs) == 0 }

// Follows returns the component that this one is placed together with, if there is one.
func (c Component) Follows() (name string, ok bool) {
	for _, input := range c.Inputs {
		if input.Together {
			return input.From, true
		}
	}
	return "", false
}

func (t Topology) index(name string) int {
	return slices.IndexFunc(t.Components, func(c Component) bool { return c.Name == name })
}

// Validate names the first thing that keeps the topology from running.
func (t Topology) Validate() error {
	if t.Name == "" {
		return errors.New("a topology needs a name")
	}
	if len(t.Components) == 0 {
		return fmt.Errorf("topology %q has no spout", t.Name)
	}
	for i, component := range t.Components {
		if err := t.validateComponent(i); err != nil {
			return fmt.Errorf("topology %q: component %q: %w", t.Name, component.Name, err)
		}
	}
	return nil
}

func (t Topology) validateComponent(i int) error {
	component := t.Components[i]
	switch {
	case component.Name == "" || component.Kind == "":
		return errors.New("it needs a name and a kind")
	case t.index(component.Name) != i:
		return errors.New("the name is used twice")
	case component.Tasks < 0:
		return errors.New("its task count is negative")
	case component.Config != nil && !json.Valid(component.Config):
		return errors.New("its configuration is not JSON")
	case component.IsSpout() && !component.Home:
		return errors.New("it has no input, so it is a spout and must run at home")
	}
	leader, _ := component.Follows()
	for _, input := range component.Inputs {
		from := t.index(input.From)
		switch {
		case from < 0:
			return fmt.Errorf("its input %q does not exist", input.From)
		case from >= i:
			return fmt.Errorf("its input %q does not come before it, which could make a cycle", input.From)
		case !slices.Contains(groupings, input.Grouping):
			return fmt.Errorf("grouping %q is not one of %q", input.Grouping, groupings)
		case input.Together && (component.Home || t.Components[from].Home || input.From != leader):
			return fmt.Errorf("it cannot be together with %q: that takes one pair of bolts, neither at home", input.From)
		}
	}
	return nil
}
