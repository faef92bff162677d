package sandbox

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

const (
	// MaxMemory is what one task may have.
	MaxMemory = 128 << 20
	// defaultTimeLimit is short of the time after which a worker that makes no progress is suspect.
	defaultTimeLimit = 750 * time.Millisecond
	// StartLimit is for a module's start, which includes Go's runtime and the user's main.
	StartLimit = 5 * time.Second
)

// Compiler makes a [Module] of WebAssembly.
type Compiler func(ctx context.Context, wasm []byte) (Module, error)

// Module is compiled WebAssembly.
type Module interface {
	Instantiate() (Instance, error)
	Close()
}

// Instance is a module with a memory of its own. After an error it is only closed.
type Instance interface {
	// Call passes a request to [Guest.Handle], and stops that at the time limit. The reply is the caller's to keep.
	Call(request []byte, limit time.Duration) (reply []byte, err error)
	Close()
}

// TooSlow is the error of a call that was stopped.
func TooSlow(limit time.Duration) error {
	return fmt.Errorf("it was stopped after %v, its time limit", limit)
}

// Crashed is the error of an instance that trapped or exited, in the words of Go's runtime if it printed any.
func Crashed(stderr, trap string) error {
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "fatal error: out of memory") {
			return fmt.Errorf("it ran out of its %d MB of memory", MaxMemory>>20)
		}
		if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ") {
			return errors.New(strings.TrimSpace(line))
		}
	}
	return fmt.Errorf("it crashed: %s", trap)
}

// Program is a topology's own code. It implements [pipeline.Code].
type Program struct{ Module }

// Load unpacks and compiles what [Pack] made.
func (compile Compiler) Load(ctx context.Context, packed []byte) (Program, error) {
	unpacking, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return Program{}, err
	}
	wasm, err := io.ReadAll(io.LimitReader(unpacking, pipeline.MaxCode+1))
	if err != nil {
		return Program{}, err
	}
	module, err := compile(ctx, wasm)
	return Program{module}, err
}

// LoadCode is Load as a [pipeline.CodeLoader].
func (compile Compiler) LoadCode(ctx context.Context, packed []byte) (pipeline.Code, error) {
	return compile.Load(ctx, packed)
}

// Describe returns the topology that the code declares.
func (p Program) Describe() (topology pipeline.Topology, err error) {
	instance, err := p.Instantiate()
	if err != nil {
		return topology, err
	}
	defer instance.Close()
	reply, err := instance.Call([]byte{describe}, StartLimit)
	if err != nil {
		return topology, err
	}
	r := &reader{rest: reply}
	if r.number() == failed {
		return topology, errors.New(r.text())
	}
	if r.number() != Version {
		return topology, errMalformed
	}
	err = json.Unmarshal(r.bytes(), &topology)
	return topology, err
}

// Bolt makes the bolt of one task.
func (p Program) Bolt(task pipeline.Task) (pipeline.Bolt, error) {
	h, err := p.start(task)
	if err != nil {
		return nil, err
	}
	h.request.number(openBolt)
	return &hostedBolt{h, map[uint64]pipeline.Anchor{}}, h.open(task, nil)
}

// Spout makes the spout of one task.
func (p Program) Spout(task pipeline.Task, out pipeline.Emitter) (pipeline.Spout, error) {
	h, err := p.start(task)
	if err != nil {
		return nil, err
	}
	spout := &hostedSpout{h, out}
	h.noteTargets(out.Targets())
	h.request.number(openSpout)
	h.request.number(uint64(out.Now().UnixNano()))
	return spout, h.open(task, spout.act)
}

func (p Program) start(task pipeline.Task) (*hosted, error) {
	instance, err := p.Instantiate()
	return &hosted{instance: instance, limit: cmp.Or(task.TimeLimit, defaultTimeLimit)}, err
}
