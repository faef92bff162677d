package pipeline

const (
	// windowBytes is how much of a shipped topology may be under way for each spout. It is queued on the same links as
	// cameras' video, which it then delays by 0.4 s at 20 Mbit/s.
	windowBytes = 1 << 20
	// weightMemory is about how many trees a heavy one is remembered for.
	weightMemory = 32
)

// window holds a spout back by what its tuples turn into, which only shows afterwards: a bolt may make megabytes
// of a word. It starts shut, and opens as trees prove light. worker.mu guards it.
type window struct {
	// moving counts the trees with a tuple under way. Those whose tuples are all held cost the links nothing.
	moving int
	// weight is the bytes that a tree is expected to move.
	weight int
}

// passage is one tree's part in a window.
type passage struct {
	window *window
	moving bool
	// traffic counts each byte twice, as it is emitted and as it is processed.
	traffic int
}

// note takes a change to the tree's bytes under way, and what they now come to.
func (p *passage) note(change, underWay int) {
	if p.window == nil {
		return
	}
	p.traffic += max(change, -change)
	if moving := underWay != 0; moving && !p.moving {
		p.moving = true
		p.window.moving++
	} else if !moving {
		p.rest()
	}
}

func (p *passage) rest() {
	if w := p.window; p.moving {
		p.moving = false
		w.moving--
		w.weight = max(p.traffic/2, w.weight-w.weight/weightMemory)
	}
}

// shut always leaves room for a tree on each task of the widest bolt, so that no executor idles.
func (w *window) shut(j *Job) bool {
	if w.moving*w.weight < windowBytes {
		return false
	}
	for component := range j.topology.Components {
		if len(j.slots(component)) > w.moving {
			return false
		}
	}
	return true
}
