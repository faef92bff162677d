package camera

import (
	"context"
	"sync"
)

// broadcast gives each subscriber a queue of its own, so that a slow one holds up nobody else.
// One whose queue is full is cut off, since it would otherwise miss something without knowing.
type broadcast[T any] struct {
	mu sync.Mutex
	// queues maps each queue to the function that stops watching its subscriber's context.
	queues map[chan T]func() bool
	closed bool
}

func newBroadcast[T any]() *broadcast[T] {
	return &broadcast[T]{queues: map[chan T]func() bool{}}
}

func (b *broadcast[T]) subscribe(ctx context.Context, size int) <-chan T {
	b.mu.Lock()
	defer b.mu.Unlock()
	queue := make(chan T, size)
	if b.closed {
		close(queue)
		return queue
	}
	b.queues[queue] = context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.cut(queue)
	})
	return queue
}

func (b *broadcast[T]) send(value T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for queue := range b.queues {
		select {
		case queue <- value:
		default:
			b.cut(queue)
		}
	}
}

func (b *broadcast[T]) cut(queue chan T) {
	if stopWatching, ok := b.queues[queue]; ok {
		stopWatching()
		delete(b.queues, queue)
		close(queue)
	}
}

func (b *broadcast[T]) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for queue := range b.queues {
		b.cut(queue)
	}
}
