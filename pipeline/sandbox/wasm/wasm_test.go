package wasm

import (
	"context"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
)

var buildZoo = sync.OnceValues(func() ([]byte, error) { return pipelinetest.BuildModule("./testdata/zoo") })

var loadZoo = sync.OnceValues(func() (sandbox.Program, error) {
	module, err := buildZoo()
	if err == nil {
		module, err = sandbox.Pack(module)
	}
	if err != nil {
		return sandbox.Program{}, err
	}
	return Compile.Load(context.Background(), module)
})

func zoo(tb testing.TB) sandbox.Program {
	program, err := loadZoo()
	require.NoError(tb, err)
	return program
}

// sink keeps what a bolt sends.
type sink struct {
	pipeline.Sink
	sent []pipeline.Message
}

var chosen = pipeline.Slot{Worker: "home", Executor: -1}

func (s *sink) Send(message pipeline.Message) { s.sent = append(s.sent, message) }
func (*sink) Targets() map[string][]pipeline.Slot {
	return map[string][]pipeline.Slot{"direct": {chosen}}
}

func order(t *testing.T, text string, limit time.Duration) ([]pipeline.Message, error) {
	bolt, err := zoo(t).Bolt(pipeline.Task{Component: "beast", TimeLimit: limit})
	require.NoError(t, err)
	out := &sink{}
	err = bolt.Execute(pipeline.Tuple{Key: "ключ", Payload: text}, &pipeline.Output{Sink: out})
	return out.sent, err
}

func TestMessagesLeaveTheSandboxWhole(t *testing.T) {
	sent, err := order(t, "echo \x00héllo", time.Minute)
	require.NoError(t, err)
	require.Equal(t, []pipeline.Message{{Key: "ключ", Payload: []byte("\x00héllo")}}, sent)
	sent, err = order(t, "direct there", time.Minute)
	require.NoError(t, err)
	require.Equal(t, []pipeline.Message{{Stream: "direct", To: chosen, Payload: []byte("there")}}, sent)
}

func TestGarbageIsCollectedBetweenTuples(t *testing.T) {
	bolt, err := zoo(t).Bolt(pipeline.Task{Component: "beast", TimeLimit: time.Minute})
	require.NoError(t, err)
	frame := pipeline.Tuple{Key: "sink", Payload: make([]byte, 3<<20)}
	for range 4 * sandbox.MaxMemory / (3 << 20) {
		require.NoError(t, bolt.Execute(frame, &pipeline.Output{Sink: &sink{}}))
	}
}

func TestCodeHasNoFilesNetworkEnvironmentOrClock(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	sent, err := order(t, "look "+listener.Addr().String(), time.Minute)
	require.NoError(t, err)
	require.Equal(t, []byte("true true 0 2022"), sent[0].Payload, "wazero's clock stands at the start of 2022")
}

func TestEachWayOfGoingWrongIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"err no cake":   "no cake",
		"panic no cake": "panic: no cake",
		"exit":          "it crashed: module closed with exit_code(3)",
		"hoard":         "it ran out of its 128 MB of memory",
	} {
		_, err := order(t, text, time.Minute)
		require.EqualError(t, err, want)
	}
	_, err := order(t, "loop", 50*time.Millisecond)
	require.EqualError(t, err, "it was stopped after 50ms, its time limit")
}

func TestASpoutReplaysWhatABoltRefusesAndTicksReleaseWhatItHolds(t *testing.T) {
	program := zoo(t)
	topology, err := program.Describe()
	require.NoError(t, err)
	topology.TimeLimit = 5 * time.Second
	var seen []string
	registry := pipeline.UsersRegistry(topology, program.Spout, program.Bolt)
	registry.Bolts[pipeline.OutputKind] = pipeline.BoltFunc(func(tuple pipeline.Tuple, _ *pipeline.Output) error {
		seen = append(seen, strings.Fields(tuple.Text())...)
		return nil
	}).Factory
	require.NoError(t, pipeline.RunLocal(t.Context(), topology, registry, 1, func(failure *pipeline.TaskError) { t.Error(failure) }))
	require.ElementsMatch(t, []string{"1", "2", "3", "4", "5"}, seen)
}

func TestABadModuleIsRefused(t *testing.T) {
	module, err := buildZoo()
	require.NoError(t, err)
	for want, bad := range map[string][]byte{
		"not WebAssembly":          []byte("package main"),
		"cut short":                module[:len(module)/2],
		"more memory":              []byte("\x00asm\x01\x00\x00\x00\x05\x04\x01\x00\x81\x10"),
		"does not call guest.Main": []byte("\x00asm\x01\x00\x00\x00"),
	} {
		packed, err := sandbox.Pack(bad)
		if err == nil {
			_, err = Compile.Load(t.Context(), packed)
		}
		require.ErrorContains(t, err, want)
	}
}
