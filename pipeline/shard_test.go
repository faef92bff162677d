package pipeline

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func shardsGiven(s *Shards, message []byte) (shards []int) {
	s.Down(message, func(shard int) { shards = append(shards, shard) })
	return shards
}

func TestATupleGoesToItsExecutorsShardAndAllElseToEvery(t *testing.T) {
	s := NewShards(3)
	for executor, want := range map[int]int{0: 0, 1: 1, 2: 2, 7: 2, homeExecutor: 0} {
		tuple := appendTuple(appendHead(nil, kindTuple, 1), delivery{edge: &edge{}, slot: Slot{"phone", executor}})
		require.Equal(t, []int{want}, shardsGiven(s, tuple))
	}
	for _, message := range [][]byte{appendHead(nil, kindAssign, 1), appendHead(nil, kindTuple, 1), nil} {
		require.Equal(t, []int{0, 1, 2}, shardsGiven(s, message))
	}
}

func TestAShardThatHangsIsReportedByTheOthers(t *testing.T) {
	s := NewShards(2)
	stalled := func(shard int, report reportMessage) bool {
		body, err := json.Marshal(report)
		require.NoError(t, err)
		message, err := s.Up(shard, append(appendHead(nil, kindReport, 0), body...))
		require.NoError(t, err)
		var passed reportMessage
		require.NoError(t, json.Unmarshal(message[messageHeadSize:], &passed))
		require.Equal(t, report.Probe, passed.Probe)
		return passed.Stalled
	}
	for sent := 1; probes(sent) <= 2*suspectAfter; sent++ {
		shardsGiven(s, appendHead(nil, kindProbe, 0))
		require.Equal(t, probes(sent) > suspectAfter, stalled(0, reportMessage{Probe: probes(sent)}))
	}
	require.True(t, stalled(1, reportMessage{Stalled: true}))
	require.True(t, stalled(0, reportMessage{}))
	require.False(t, stalled(1, reportMessage{}))
}

func FuzzEveryMessageReachesAShardThatExists(f *testing.F) {
	f.Add(appendTuple(appendHead(nil, kindTuple, 1), delivery{edge: &edge{}, slot: Slot{"node", 1}}))
	f.Add(append(appendHead(nil, kindReport, 0), `{"probe":1,"stalled":true}`...))
	f.Fuzz(func(t *testing.T, message []byte) {
		shards, reached := NewShards(2), []int{}
		shards.Down(message, func(shard int) { reached = append(reached, shard) })
		require.NotEmpty(t, reached)
		require.Subset(t, []int{0, 1}, reached)
		if passed, err := shards.Up(0, message); err == nil && len(message) > 0 {
			require.Equal(t, message[0], passed[0])
		}
	})
}
