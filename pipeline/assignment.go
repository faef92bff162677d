package pipeline

// Slot is one executor of one worker. A component has at most one task in a slot.
type Slot struct {
	Worker   string `json:"worker"`
	Executor int    `json:"executor"`
}

// homeExecutor stands for the goroutine of its own that each home component has.
const homeExecutor = -1

// Assignment says where a topology's tasks live.
type Assignment struct {
	// Slots holds the tasks of each component that does not run at home.
	Slots map[string][]Slot `json:"slots"`
	// Paused holds the spouts back.
	Paused bool `json:"paused,omitempty"`
	// Trial lets the tasks run on workers that have not yet passed one. See [Worker.AttachUntried].
	Trial bool `json:"-"`
}

// workers returns those that have any task.
func (a Assignment) workers() map[string]bool {
	workers := map[string]bool{}
	for _, slots := range a.Slots {
		for _, slot := range slots {
			workers[slot.Worker] = true
		}
	}
	return workers
}
