// Package wasm runs shipped code on native nodes, under wazero.
//
// A module gets WASI with nothing in it: no files, sockets or environment, and clocks that only count their readings.
package wasm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
)

// Compile is the [sandbox.Compiler] of native nodes.
var Compile sandbox.Compiler = compile

type module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func compile(ctx context.Context, wasm []byte) (sandbox.Module, error) {
	m := &module{runtime: wazero.NewRuntimeWithConfig(ctx,
		wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithMemoryLimitPages(sandbox.MaxMemory/sandbox.PageSize))}
	_, err := wasi_snapshot_preview1.Instantiate(ctx, m.runtime)
	if err == nil {
		m.compiled, err = m.runtime.CompileModule(ctx, wasm)
	}
	if err == nil && (m.compiled.ExportedFunctions()["handle"] == nil || m.compiled.ExportedFunctions()["reserve"] == nil) {
		err = errors.New("its main does not call guest.Main")
	}
	if err == nil && m.compiled.ExportedFunctions()["_initialize"] == nil {
		err = errors.New("it was not built with -buildmode=c-shared")
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *module) Close() { _ = m.runtime.Close(context.Background()) } // It holds nothing that can fail to close.

type instance struct {
	module          api.Module
	reserve, handle api.Function
	// lastWords is what Go's runtime prints when it dies.
	lastWords lastWords
	stack     [1]uint64
}

func (m *module) Instantiate() (sandbox.Instance, error) {
	ctx, cancel := context.WithTimeout(context.Background(), sandbox.StartLimit)
	defer cancel()
	i := &instance{}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithStderr(&i.lastWords).WithRandSource(rand.Reader)
	var err error
	if i.module, err = m.runtime.InstantiateModule(ctx, m.compiled, config); err != nil {
		return nil, i.explain(ctx, err, sandbox.StartLimit)
	}
	i.reserve, i.handle = i.module.ExportedFunction("reserve"), i.module.ExportedFunction("handle")
	return i, nil
}

var errOutOfBounds = errors.New("it pointed outside its memory")

func (i *instance) Call(request []byte, limit time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	i.lastWords, i.stack[0] = i.lastWords[:0], uint64(len(request))
	if err := i.reserve.CallWithStack(ctx, i.stack[:]); err != nil {
		return nil, i.explain(ctx, err, limit)
	}
	if !i.module.Memory().Write(uint32(i.stack[0]), request) {
		return nil, errOutOfBounds
	}
	if err := i.handle.CallWithStack(ctx, i.stack[:]); err != nil {
		return nil, i.explain(ctx, err, limit)
	}
	reply, ok := i.module.Memory().Read(uint32(i.stack[0]>>32), uint32(i.stack[0]))
	if !ok {
		return nil, errOutOfBounds
	}
	return bytes.Clone(reply), nil
}

func (i *instance) explain(ctx context.Context, err error, limit time.Duration) error {
	if ctx.Err() != nil {
		return sandbox.TooSlow(limit)
	}
	trap, _, _ := strings.Cut(err.Error(), "\n")
	return sandbox.Crashed(string(i.lastWords), trap)
}

func (i *instance) Close() { _ = i.module.Close(context.Background()) } // It may have exited already.

// lastWords keeps the start of what is written to it.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	const most = 4 << 10
	*w = append(*w, p[:min(len(p), most-len(*w))]...)
	return len(p), nil
}
