package pipeline

import (
	"encoding/json"
	"slices"
)

// Shards makes several workers look like one to a home, where a process has only one thread.
// All of them have the same name and number of executors, and shard i does the work of executor i.
// One goroutine at a time may use it.
type Shards struct {
	states []shardState
}

type shardState struct {
	unanswered int
	stalled    bool
}

// NewShards returns the state of one home's link to this many shards.
func NewShards(count int) *Shards { return &Shards{states: make([]shardState, count)} }

// Down passes a message from the home to each shard that needs it.
func (s *Shards) Down(message []byte, send func(shard int)) {
	if len(message) >= messageHeadSize+tupleHeadSize && message[0] == kindTuple {
		// Any shard drops a tuple for an executor that does not exist.
		send(min(max(tupleExecutor(message[messageHeadSize:]), 0), len(s.states)-1))
		return
	}
	for shard := range s.states {
		if len(message) > 0 && message[0] == kindProbe {
			s.states[shard].unanswered++
		}
		send(shard)
	}
}

// Up returns a shard's message as the home should get it. A shard that hangs cannot say so,
// and the others would hide its silence, so each report speaks for all of them.
func (s *Shards) Up(shard int, message []byte) ([]byte, error) {
	s.states[shard].unanswered = 0
	if len(message) < messageHeadSize || message[0] != kindReport {
		return message, nil
	}
	var report reportMessage
	if err := json.Unmarshal(message[messageHeadSize:], &report); err != nil {
		return nil, err
	}
	s.states[shard].stalled = report.Stalled
	report.Stalled = slices.ContainsFunc(s.states, func(state shardState) bool {
		return state.stalled || probes(state.unanswered) > suspectAfter
	})
	body, err := json.Marshal(report)
	return append(appendHead(nil, kindReport, 0), body...), err
}

func tupleExecutor(body []byte) int { return int(int16(order.Uint16(body[30:]))) }
