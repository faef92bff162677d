package store

// Snapshot is the whole tree at one moment. It never changes.
type Snapshot struct {
	// Online is false while the store cannot be reached. The entries are then the last ones seen.
	Online bool

	entries  map[string]Entry
	children map[string][]string
}

// Get returns the entry at path.
func (s *Snapshot) Get(path string) (Entry, bool) {
	entry, ok := s.entries[path]
	return entry, ok
}

// Children returns the names of the entries directly below path, oldest first. The root's path is "".
func (s *Snapshot) Children(path string) []string {
	return s.children[path]
}

// Leader decides an election whose candidates each hold an entry below path: the oldest leads.
// Every new leader has a higher epoch than the last.
func (s *Snapshot) Leader(path string) (name string, epoch int64) {
	candidates := s.children[path]
	if len(candidates) == 0 {
		return "", 0
	}
	return candidates[0], s.entries[path+"/"+candidates[0]].Created
}
