package node

import (
	"errors"
	"io"
	"sync"

	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// sharded is a worker made of one process for each executor.
type sharded struct {
	// The supervisor has this end of the link.
	io.ReadWriteCloser
	supervisor *link.Conn
	shards     []*link.Conn
	running    sync.WaitGroup

	mu    sync.Mutex
	ready int
	homes map[uint32]*pipeline.Shards
	cause error
}

// Shard makes one worker of several that each call [ServeWorker], as [pipeline.Shards] describes.
// It is ready when they all are, and when one ends they all do.
func Shard(workers []io.ReadWriteCloser) Process {
	near, far := duplexPipe()
	s := &sharded{ReadWriteCloser: far, supervisor: link.New(near, link.MaxMessage), homes: map[uint32]*pipeline.Shards{}}
	for _, worker := range workers {
		s.shards = append(s.shards, link.New(worker, link.MaxMessage))
	}
	s.running.Go(func() { s.end(Listen(s.supervisor, s.controlDown, s.down)) })
	for index, shard := range s.shards {
		s.running.Go(func() {
			s.end(Listen(shard, s.controlUp, func(channel uint32, message []byte) error { return s.up(index, channel, message) }))
		})
	}
	return s
}

func (s *sharded) controlDown(control workerControl) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.homes, control.Closed)
	for _, shard := range s.shards {
		shard.Channel(ControlChannel).SendJSON(control)
	}
	return nil
}

func (s *sharded) controlUp(control workerControl) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if control.Ready {
		if s.ready++; s.ready < len(s.shards) {
			return nil
		}
	}
	s.supervisor.Channel(ControlChannel).SendJSON(control)
	return nil
}

func (s *sharded) down(channel uint32, message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.homes[channel] == nil {
		s.homes[channel] = pipeline.NewShards(len(s.shards))
	}
	s.homes[channel].Down(message, func(shard int) {
		_ = s.shards[shard].Channel(channel).Send(nil, message) // Its reader sees the failure.
	})
	return nil
}

func (s *sharded) up(shard int, channel uint32, message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.homes[channel] == nil {
		return nil
	}
	message, err := s.homes[channel].Up(shard, message)
	if err != nil {
		return err
	}
	return s.supervisor.Channel(channel).Send(nil, message)
}

func (s *sharded) end(cause error) {
	s.mu.Lock()
	if s.cause == nil {
		s.cause = cause
	}
	s.mu.Unlock()
	s.supervisor.Fail(cause)
	for _, shard := range s.shards {
		shard.Fail(cause)
	}
}

// Wait gives the reason of the first shard that ended.
func (s *sharded) Wait() error {
	s.running.Wait()
	s.supervisor.Close()
	for _, shard := range s.shards {
		shard.Close()
	}
	return s.cause
}

// duplexPipe is net.Pipe, without the size that package net adds to a browser's download.
func duplexPipe() (near, far io.ReadWriteCloser) {
	nearReader, farWriter := io.Pipe()
	farReader, nearWriter := io.Pipe()
	return pipeEnd{nearReader, nearWriter}, pipeEnd{farReader, farWriter}
}

type pipeEnd struct {
	*io.PipeReader
	*io.PipeWriter
}

func (p pipeEnd) Close() error { return errors.Join(p.PipeReader.Close(), p.PipeWriter.Close()) }
