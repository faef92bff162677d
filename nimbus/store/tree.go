package store

import (
	"cmp"
	"maps"
	"slices"
)

// tree is the changing state from which snapshots are taken. Its owner locks it.
type tree struct {
	online  bool
	entries map[string]Entry
	// children's slices are shared with snapshots, so a change replaces them.
	children map[string][]string

	// latest is made on demand, so that a burst of changes costs one copy.
	latest   *Snapshot
	outdated chan struct{}
}

func newTree() *tree {
	return &tree{entries: map[string]Entry{}, children: map[string][]string{}}
}

func (t *tree) snapshot() (*Snapshot, <-chan struct{}) {
	if t.latest == nil {
		t.latest = &Snapshot{Online: t.online, entries: maps.Clone(t.entries), children: maps.Clone(t.children)}
		t.outdated = make(chan struct{})
	}
	return t.latest, t.outdated
}

func (t *tree) changed() {
	if t.latest != nil {
		t.latest = nil
		close(t.outdated)
	}
}

func (t *tree) setOnline(online bool) {
	if t.online != online {
		t.online = online
		t.changed()
	}
}

// has is true for the root too.
func (t *tree) has(path string) bool {
	_, ok := t.entries[path]
	return ok || path == ""
}

func (t *tree) isHeld(path string) bool {
	return t.entries[path].holder != 0
}

// hasRoomFor reports whether path is free, below a lasting parent.
func (t *tree) hasRoomFor(path string) bool {
	parent, _ := split(path)
	return !t.has(path) && t.has(parent) && !t.isHeld(parent)
}

// put adds or replaces an entry.
func (t *tree) put(path string, entry Entry) {
	old, existed := t.entries[path]
	t.entries[path] = entry
	if !existed || old.Created != entry.Created {
		parent, name := split(path)
		siblings := without(t.children[parent], name)
		place, _ := slices.BinarySearchFunc(siblings, entry.Created, func(sibling string, created int64) int {
			return cmp.Compare(t.entries[join(parent, sibling)].Created, created)
		})
		t.children[parent] = slices.Clip(slices.Insert(siblings, place, name))
	}
	t.changed()
}

// remove takes out an entry and all below it.
func (t *tree) remove(path string) {
	if _, ok := t.entries[path]; !ok {
		return
	}
	for _, gone := range t.subtree(path) {
		delete(t.entries, gone)
		delete(t.children, gone)
	}
	parent, name := split(path)
	t.children[parent] = slices.Clip(without(t.children[parent], name))
	t.changed()
}

// subtree lists path and all below it.
func (t *tree) subtree(path string) []string {
	paths := []string{path}
	for _, name := range t.children[path] {
		paths = append(paths, t.subtree(join(path, name))...)
	}
	return paths
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}
