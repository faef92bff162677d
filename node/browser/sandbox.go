//go:build js

package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
)

// compiler runs shipped code on the Module and Instance of sandbox.ts.
func compiler(host js.Value) sandbox.Compiler {
	return func(_ context.Context, wasm []byte) (sandbox.Module, error) {
		compiled, err := await(host.Call("compile", toJS(wasm)))
		if err != nil {
			return nil, err
		}
		return &module{host, compiled}, nil
	}
}

type module struct{ host, compiled js.Value }

func (m *module) Instantiate() (sandbox.Instance, error) {
	i := instance{m.host.Call("instantiate")}
	if _, err := i.ask(m.compiled, sandbox.StartLimit); err != nil {
		i.Close()
		return nil, err
	}
	return i, nil
}

func (m *module) Close() { m.compiled = js.Undefined() }

type instance struct{ remote js.Value }

func (i instance) Call(request []byte, limit time.Duration) ([]byte, error) {
	return i.ask(toJS(request), limit)
}

func (i instance) ask(message js.Value, limit time.Duration) ([]byte, error) {
	outcome, err := await(i.remote.Call("ask", message, limit.Milliseconds()))
	switch {
	case err != nil:
		return nil, err
	case outcome.IsUndefined():
		return nil, sandbox.TooSlow(limit)
	case outcome.Get("reply").IsUndefined():
		return nil, sandbox.Crashed(outcome.Get("stderr").String(), outcome.Get("trap").String())
	}
	return toGo(outcome.Get("reply")), nil
}

func (i instance) Close() { i.remote.Call("close") }
