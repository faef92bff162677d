package pipeline

import (
	"errors"
	"slices"
	"time"
)

// ErrRefused is the cause that a spout is given after [Sink.Fail].
var ErrRefused = errors.New("a bolt failed it")

// call is the [Sink] of one call of a bolt.
type call struct {
	task   *boltTask
	anchor uint64
	// group is nil if what is emitted forms none.
	group *openGroup
	muted bool
	// downstream is the time spent in tasks that were called directly.
	downstream time.Duration
	// err fails the call when it returns.
	err error
}

func (c *call) Send(message Message) {
	defer release(message.Payload)
	if c.muted {
		return
	}
	t, anchor := c.task, c.anchor
	if message.Unanchored {
		anchor = 0
	}
	t.counters.emitted.Add(1)
	for _, e := range t.job.edges {
		if e.from != t.component || e.Stream != message.Stream {
			continue
		}
		routes := c.routes(e, message)
		if len(routes) == 0 {
			t.job.fail(anchor, ErrDropped)
		}
		for i := range routes {
			retain(message.Payload)
			d := routes[i].next(t.job, anchor, Data, message.Payload)
			d.key = message.Key
			if err := t.forward(d); err != nil {
				c.err = err
			}
		}
	}
}

// routes chooses tasks for each loose tuple, and once for a whole group. They are valid until the next choice.
func (c *call) routes(e *edge, message Message) []route {
	t, grouped := c.task, c.group != nil && e.Grouping.anyTask()
	if grouped {
		if i := slices.IndexFunc(c.group.routes, func(r route) bool { return r.edge == e }); i >= 0 {
			return c.group.routes[i : i+1]
		}
	}
	if t.job.homePeer == nil {
		t.job.worker.mu.Lock()
		defer t.job.worker.mu.Unlock()
	}
	var ok bool
	if t.routes, ok = t.job.appendRoutes(t.routes[:0], e, t.executor.slot, message); !ok || !grouped {
		return t.routes
	}
	t.routes[0].group = newID()
	c.group.routes = append(c.group.routes, t.routes[0])
	return c.group.routes[len(c.group.routes)-1:]
}

// Hold adds a token to the tree, which stands for the tuple until it is resumed.
func (c *call) Hold() Anchor {
	if c.anchor == 0 {
		return 0
	}
	token := newID()
	c.task.held[Anchor(token)] = c.anchor
	c.task.executor.change(c.anchor).merge(progress{xor: token, tuples: 1})
	return Anchor(token)
}

// Resume starts a tree that completes the trees of all the tuples in hand, since a tuple has only one anchor.
func (c *call) Resume(anchors ...Anchor) {
	t := c.task
	joined := joinMessage{Anchor: newID(), Root: newID()}
	for _, token := range append([]Anchor{c.Hold()}, anchors...) {
		if anchor, held := t.held[token]; held {
			joined.Parents = append(joined.Parents, parent{anchor, uint64(token)})
			delete(t.held, token)
		}
	}
	if len(joined.Parents) > 0 {
		t.job.join(joined, nil)
		t.executor.change(joined.Anchor).merge(progress{xor: joined.Root, tuples: -1})
		c.anchor, c.group = joined.Anchor, nil
	}
}

func (c *call) Fail() { c.task.job.fail(c.anchor, ErrRefused) }

func (c *call) Targets() map[string][]Slot { return c.task.job.targets(c.task.component) }
