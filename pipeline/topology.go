package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// DefaultStream is the stream that a component emits on unless it names another.
const DefaultStream = ""

const (
	// OutputKind is the kind of a [Builder.Output].
	OutputKind = "output"
	// usersKind begins the kind of a component whose code comes with its topology.
	usersKind = "user/"
)

// Limits of a topology.
const (
	maxComponents = 256
	shortestTick  = 10 * time.Millisecond
	// A task that takes longer would have its worker given up.
	longestTimeLimit = LostAfter / 2
)

// Topology is a graph of components. Its JSON form is what Nimbus stores and nodes are sent.
type Topology struct {
	Name string `json:"name"`
	// Components come in the order that tuples flow, which rules out cycles.
	Components []Component `json:"components"`
	// Timeout fails a tree that has made no progress for this long. Zero waits for ever.
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// MaxPending holds a spout back while this many tuples are in its trees. Zero means 1024.
	MaxPending int `json:"max_pending,omitempty"`
	// Finite makes it a job that ends: once its spouts are done, each [Finisher] is called in its turn.
	// Its tasks do not move, and any failure ends the run with a [Job.Err], so a run that finishes is exact.
	Finite bool `json:"finite,omitempty"`
	// Code is the SHA-256 of the module that has its users' components, once it has been submitted.
	Code string `json:"code,omitempty"`
	// TimeLimit is the longest that shipped code may take over one call. Zero means 750 ms.
	TimeLimit time.Duration `json:"time_limit_ns,omitempty"`
}

// Component is a spout if it has no inputs, and otherwise a bolt.
type Component struct {
	Name string `json:"name"`
	// Kind names its code in a [Registry].
	Kind string `json:"kind"`
	// Tasks is the most executors that it may run on. Zero means all that there are.
	Tasks int `json:"tasks,omitempty"`
	// Home gives it one task, on the home worker, that takes none of the executors. Spouts always have it.
	Home bool `json:"home,omitempty"`
	// Tick, if not zero, is how often each task of a [TickBolt] is called.
	Tick   time.Duration   `json:"tick_ns,omitempty"`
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

// Source names the stream: it is the component's name, and then a slash and the stream's unless that is the default.
func (i Input) Source() string {
	if i.Stream == DefaultStream {
		return i.From
	}
	return i.From + "/" + i.Stream
}

// IsSpout reports whether the component is a source of tuples.
func (c Component) IsSpout() bool { return len(c.Inputs) == 0 }

// IsUsers reports whether the component's code comes with its topology.
func (c Component) IsUsers() bool { return strings.HasPrefix(c.Kind, usersKind) }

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

// Component returns the component of this name.
func (t Topology) Component(name string) (_ Component, found bool) {
	if i := t.index(name); i >= 0 {
		return t.Components[i], true
	}
	return Component{}, false
}

// Validate names the first thing that keeps the topology from running.
func (t Topology) Validate() error {
	switch {
	case t.Name == "":
		return errors.New("a topology needs a name")
	case len(t.Components) == 0:
		return fmt.Errorf("topology %q has no spout", t.Name)
	case len(t.Components) > maxComponents:
		return fmt.Errorf("topology %q has more than %d components", t.Name, maxComponents)
	case t.Timeout < 0 || t.MaxPending < 0:
		return fmt.Errorf("topology %q has a negative timeout or max_pending", t.Name)
	case t.TimeLimit < 0 || t.TimeLimit > longestTimeLimit:
		return fmt.Errorf("topology %q: its time limit must be at most %v", t.Name, longestTimeLimit)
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
	case component.Tick != 0 && (component.Tick < shortestTick || component.IsSpout()):
		return fmt.Errorf("only a bolt has ticks, and at most one every %v", shortestTick)
	case len(component.Inputs) > maxComponents-2:
		return errors.New("it has too many inputs")
	case component.Config != nil && !json.Valid(component.Config):
		return errors.New("its configuration is not JSON")
	case component.IsSpout() && !component.Home:
		return errors.New("it has no input, which a bolt needs; a spout must run at home")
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
		case input.Grouping == Direct && t.directSubscribers(input) > 1:
			return fmt.Errorf("another bolt also takes stream %q of %q by direct grouping; give each its own stream", input.Stream, input.From)
		case input.Together && (component.Home || t.Components[from].Home || input.From != leader):
			return fmt.Errorf("it cannot be together with %q: that takes one pair of bolts, neither at home", input.From)
		}
	}
	return nil
}

func (t Topology) directSubscribers(input Input) (count int) {
	for _, component := range t.Components {
		if slices.Contains(component.Inputs, input) {
			count++
		}
	}
	return count
}
