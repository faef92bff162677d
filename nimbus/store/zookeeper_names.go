package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-zookeeper/zk"
)

const zkRoot = "/mobilestorm"

// toZNode spells a path for ZooKeeper, which forbids control characters, emoji, "." and "..".
func toZNode(path string) string {
	if path == "" {
		return zkRoot
	}
	parent, name := split(path)
	if name == "." || name == ".." {
		return toZNode(parent) + "/" + strings.Repeat("%2E", len(name))
	}
	return toZNode(parent) + "/" + url.PathEscape(name)
}

// fromZNode undoes toZNode. It returns false for a name that toZNode does not give.
func fromZNode(znode string) (string, bool) {
	path, err := url.PathUnescape(strings.TrimPrefix(strings.TrimPrefix(znode, zkRoot), "/"))
	return path, err == nil && toZNode(path) == znode
}

// rotation is the library's HostProvider. Unlike its own, it leaves names to be resolved at each dial,
// so a server may change its address, and one name that does not resolve does not keep out the rest.
// Only the library's goroutine uses it, one session after another.
type rotation struct {
	addresses []string
	next      int
	// tried counts the servers since the last pause or the last good connection, that one included.
	tried int
}

func newRotation(servers []string) (*rotation, error) {
	if len(servers) == 0 {
		return nil, errors.New("give at least one ZooKeeper server, as HOST:PORT")
	}
	addresses := make([]string, len(servers))
	for i, server := range servers {
		addresses[i] = strings.TrimSpace(server)
	}
	addresses = zk.FormatServers(addresses)
	for i, address := range addresses {
		host, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
			return nil, fmt.Errorf("the ZooKeeper server %q is not of the form HOST:PORT", servers[i])
		}
	}
	return &rotation{addresses: addresses, next: rand.IntN(len(addresses))}, nil
}

func (r *rotation) Init([]string) error {
	r.tried = 0
	return nil
}

func (r *rotation) Len() int { return len(r.addresses) }

func (r *rotation) Connected() { r.tried = 1 }

func (r *rotation) Next() (address string, pauseFirst bool) {
	if pauseFirst = r.tried == len(r.addresses); pauseFirst {
		r.tried = 0
	}
	r.tried++
	r.next = (r.next + 1) % len(r.addresses)
	return r.addresses[r.next], pauseFirst
}
