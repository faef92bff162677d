package store

import (
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/go-zookeeper/zk"
)

// maxCatchUps bounds the chase after a tree that never stops changing. A mirror that gets through one with nothing
// reported meanwhile is the tree at one moment; otherwise some entries may be a round trip older than others.
const maxCatchUps = 3

// aspect is a set of the things that ZooKeeper watches apart. A watch fires once, and reading sets it again.
type aspect uint8

const (
	itsData aspect = 1 << iota
	itsChildren
	everything = itsData | itsChildren
)

var outdates = map[zk.EventType]aspect{
	zk.EventNodeDataChanged:     itsData,
	zk.EventNodeChildrenChanged: itsChildren,
	zk.EventNodeDeleted:         everything,
}

// mirror is a copy of the server's tree, kept over one connection.
type mirror struct {
	connection *connection
	vault      *vault
	tree       *tree
	built      bool
}

// reading is one request and its answer.
type reading struct {
	path   string
	aspect aspect

	gone     bool
	sealed   []byte
	stat     *zk.Stat
	children []string
}

func newMirror(c *connection, vault *vault) *mirror {
	tree := newTree()
	tree.setOnline(true)
	return &mirror{connection: c, vault: vault, tree: tree}
}

// catchUp reads what has changed, or everything the first time. The server reports a change before it answers
// the write that made it, so the mirror then has every write that this client had finished before the call.
func (m *mirror) catchUp() error {
	for range maxCatchUps {
		stale := m.connection.takeStale()
		if !m.built {
			stale, m.built = map[string]aspect{"": everything}, true
		}
		// Each round finds the next level of new entries.
		for len(stale) > 0 {
			readings := m.plan(stale)
			if err := m.connection.each(len(readings), func(i int) error { return m.read(&readings[i]) }); err != nil {
				return err
			}
			if err := m.applyData(readings); err != nil {
				return err
			}
			stale = m.newChildren(readings)
		}
	}
	return nil
}

// plan lists the requests for what is stale, parents first.
func (m *mirror) plan(stale map[string]aspect) []reading {
	var readings []reading
	for _, path := range slices.Sorted(maps.Keys(stale)) {
		for _, aspect := range []aspect{itsData, itsChildren} {
			if stale[path]&aspect != 0 || !m.tree.has(path) {
				readings = append(readings, reading{path: path, aspect: aspect})
			}
		}
	}
	return readings
}

func (m *mirror) read(r *reading) (err error) {
	if r.aspect == itsData {
		r.sealed, r.stat, _, err = m.connection.GetW(toZNode(r.path))
	} else {
		r.children, _, _, err = m.connection.ChildrenW(toZNode(r.path))
	}
	if r.path != "" && (errors.Is(err, zk.ErrNoNode) || errors.Is(err, zk.ErrNoAuth)) {
		r.gone = true
		return nil
	}
	return err
}

func (m *mirror) applyData(readings []reading) error {
	for _, r := range readings {
		switch parent, _ := split(r.path); {
		case r.gone:
			m.tree.remove(r.path)
		case r.aspect != itsData || !m.tree.has(parent):
		case r.path == "":
			// Another appliance may have moved the store to a newer format.
			if err := m.vault.checkHeader(r.sealed); err != nil {
				return err
			}
		default:
			m.put(r)
		}
	}
	return nil
}

func (m *mirror) put(r reading) {
	data, err := m.vault.open(r.path, r.sealed)
	if err != nil {
		slog.Warn("ignoring an entry in ZooKeeper", "error", err)
		m.tree.remove(r.path)
		return
	}
	m.tree.put(r.path, Entry{Data: data, Version: int64(r.stat.Version), Created: r.stat.Czxid, holder: r.stat.EphemeralOwner})
}

// newChildren returns the entries that are listed and not yet known. It comes after applyData, so that it finds
// an entry that was read as gone and made again before its parent was listed: no watch would report that one.
// Entries that are no longer listed are left to their own watches.
func (m *mirror) newChildren(readings []reading) map[string]aspect {
	found := map[string]aspect{}
	for _, r := range readings {
		if !m.tree.has(r.path) {
			continue
		}
		parent := toZNode(r.path)
		for _, name := range r.children {
			if path, ok := fromZNode(parent + "/" + name); ok && !m.tree.has(path) {
				found[path] = everything
			}
		}
	}
	return found
}
