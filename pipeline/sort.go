package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// Sort puts the components in the order that tuples flow, and otherwise keeps theirs. It names a cycle.
func (t *Topology) Sort() error {
	var sorted []Component
	placed := make([]bool, len(t.Components))
	var place func(i int, downstream []string) error
	place = func(i int, downstream []string) error {
		component := t.Components[i]
		path := append([]string{component.Name}, downstream...)
		if again := slices.Index(downstream, component.Name); again >= 0 {
			return fmt.Errorf("topology %q has a cycle: %s", t.Name, strings.Join(path[:again+2], " -> "))
		}
		if placed[i] {
			return nil
		}
		for _, input := range component.Inputs {
			// Validate names an input that does not exist, and a name that is used twice.
			if from := t.index(input.From); from >= 0 && t.index(component.Name) == i {
				if err := place(from, path); err != nil {
					return err
				}
			}
		}
		placed[i], sorted = true, append(sorted, component)
		return nil
	}
	for i := range t.Components {
		if err := place(i, nil); err != nil {
			return err
		}
	}
	t.Components = sorted
	return nil
}
