//go:build js

package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"syscall/js"

	"github.com/mobilestorm/mobilestorm/node"
)

// supervise is the node's life, from Join until Stop or a refusal.
func supervise(host js.Value) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = await(host.Get("stop").Call("take")) // It never fails.
	}()

	hello := fromJSON[node.Hello](host.Get("hello"))
	hello.Kind = node.Browser
	id := node.BrowserID([sha256.Size]byte(toGo(host.Get("fingerprint"))))
	err := node.Supervise(ctx, node.Config{
		Hello:   hello,
		Address: host.Get("address").String(),
		Dial: func(_ context.Context, address string) (io.ReadWriteCloser, error) {
			return stream{host.Call("dial", address)}, nil
		},
		StartWorker: func() (node.Process, error) {
			executors := make([]io.ReadWriteCloser, hello.Executors)
			for i := range executors {
				executors[i] = stream{host.Call("startExecutor", id, i)}
			}
			return node.Shard(executors), nil
		},
		WorkerFailed:  func(err error) { host.Call("workerFailed", err.Error()) },
		ReadHealth:    func() node.Health { return fromJSON[node.Health](host.Get("health")) },
		Interruptions: follow(host.Get("interruptions")),
		Observe: func(status node.Status) {
			if text, err := json.Marshal(status); err == nil {
				host.Call("observe", string(text))
			}
		},
		Log: slog.Default(),
	})
	if refusal, ok := errors.AsType[*node.Refusal](err); ok {
		host.Call("refused", refusal.Reason)
	}
}

// follow yields the strings of a Queue of queue.ts.
func follow(queue js.Value) <-chan string {
	values := make(chan string)
	go func() {
		for {
			value, err := await(queue.Call("take"))
			if err != nil {
				return
			}
			values <- value.String()
		}
	}()
	return values
}

func fromJSON[T any](object js.Value) (value T) {
	if err := json.Unmarshal([]byte(js.Global().Get("JSON").Call("stringify", object).String()), &value); err != nil {
		panic(err) // The page and this program are built together.
	}
	return value
}
