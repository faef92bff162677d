//go:build js

package main

import (
	"errors"
	"syscall/js"

	"github.com/mobilestorm/mobilestorm/node"
)

var uint8Array = js.Global().Get("Uint8Array")

// await parks the goroutine until a promise settles.
func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	fulfil := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer fulfil.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = goError(args[0])
		close(settled)
		return nil
	})
	defer reject.Release()
	promise.Call("then", fulfil, reject)
	<-settled
	return value, err
}

func goError(thrown js.Value) error {
	if thrown.Type() != js.TypeObject {
		return errors.New(js.Global().Call("String", thrown).String())
	}
	message := thrown.Get("message").String()
	if thrown.Get("lasting").Truthy() {
		return &node.Refusal{Reason: message}
	}
	return errors.New(message)
}

func toJS(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func toGo(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// stream is a Stream of stream.ts.
type stream struct{ js.Value }

func (s stream) Read(p []byte) (int, error) {
	data, err := await(s.Call("read", len(p)))
	if err != nil {
		return 0, err
	}
	return js.CopyBytesToGo(p, data), nil
}

// Write never fails. Read reports the stream's end.
func (s stream) Write(p []byte) (int, error) {
	s.Call("write", toJS(p))
	return len(p), nil
}

func (s stream) Close() error {
	s.Call("close")
	return nil
}
