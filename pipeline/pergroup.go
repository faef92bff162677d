package pipeline

// GroupBolt handles one group of tuples.
type GroupBolt interface {
	Bolt
	// End is called after the group's last tuple, unless the group is given up.
	End(out *Output) error
	// Close is called last, whatever became of the group.
	Close()
}

// PerGroup is a bolt that gives each group to a [GroupBolt] of its own.
func PerGroup(open func() GroupBolt) Bolt {
	return &perGroup{open: open, groups: map[uint64]GroupBolt{}}
}

type perGroup struct {
	open   func() GroupBolt
	groups map[uint64]GroupBolt
}

func (p *perGroup) Execute(tuple Tuple, out *Output) error {
	group, known := p.groups[tuple.Group]
	if tuple.Mark == Data {
		if !known {
			group = p.open()
			p.groups[tuple.Group] = group
		}
		return group.Execute(tuple, out)
	}
	if !known {
		return nil
	}
	delete(p.groups, tuple.Group)
	defer group.Close()
	if tuple.Mark == End {
		return group.End(out)
	}
	return nil
}

func (p *perGroup) Close() error {
	for _, group := range p.groups {
		group.Close()
	}
	return nil
}
