package pipeline

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

type nowhere struct{}

func (nowhere) Send(_, _ []byte) error { return nil }
func (nowhere) Next() error            { return io.EOF }
func (nowhere) Ack(any)                {}
func (nowhere) Fail(any, error)        {}

// Whatever a node sends, the home refuses it or goes on, and a tuple that it accepts means what it said.
func FuzzReceive(f *testing.F) {
	b := NewBuilder("t")
	b.Spout("spout")
	b.Bolt("far").Shuffle("spout")
	b.Bolt("sink").AtHome().Shuffle("far")
	topology, err := b.Build()
	require.NoError(f, err)
	home := NewWorker("home", 0, nil)
	f.Cleanup(home.Close)
	job, err := home.Start(topology, Assignment{Slots: map[string][]Slot{"far": {{"node", 0}}}}, Registry{
		Spouts: map[string]SpoutFactory{"spout": func(Task, *SpoutOutput) (Spout, error) { return nowhere{}, nil }},
		Bolts:  map[string]BoltFactory{"sink": BoltFunc(func(Tuple, *Output) error { return nil }).Factory},
	}, nil)
	require.NoError(f, err)
	peer := home.Attach("node", nowhere{}, func() {})

	f.Add(kindTuple, appendTuple(nil, delivery{edge: job.edges[1], slot: Slot{"home", homeExecutor}, group: 1, opens: true}))
	f.Add(kindAck, appendAck(nil, 1, progress{tuples: -1}))
	f.Add(kindFail, []byte(`{"anchor":1,"error":{"Component":"far"}}`))
	f.Add(kindReport, []byte(`{"probe":1,"tasks":{"1":[{"component":"far"}]}}`))
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		if peer.Receive(append(appendHead(nil, kind, job.id), body...)) != nil || kind != kindTuple {
			return
		}
		d, err := parseTuple(job, body)
		require.NoError(t, err)
		again, err := parseTuple(job, appendTuple(nil, d))
		require.NoError(t, err)
		again.payload, again.due = d.payload, d.due
		require.Equal(t, d, again)
	})
}
