// Package link carries whole messages over any ordered byte stream, on numbered channels.
package link

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxMessage is the size of the largest message.
	MaxMessage = 64 << 20
	// maxUnsent is more than flow control lets honest traffic queue.
	maxUnsent = 256 << 20
	// headSize holds a message's length and channel.
	headSize = 8
)

// Reasons for a link to close.
var (
	ErrClosed = errors.New("the link was closed")
	ErrSilent = errors.New("it stopped answering")
	ErrBehind = errors.New("it fell too far behind")
)

// Conn is a link. Sending never waits: messages gather in a buffer and leave in batches.
type Conn struct {
	stream io.ReadWriteCloser
	reader *bufio.Reader
	limit  int
	// heard and spoke are cleared by each tick of KeepAlive.
	heard, spoke atomic.Bool
	pending      chan struct{}
	done         chan struct{}
	running      sync.WaitGroup

	mu     sync.Mutex
	unsent backlog
	// finishing closes the link once unsent is empty.
	finishing bool
	err       error
}

// New takes over a stream. Messages above limit bytes end the link, until SetLimit says otherwise.
func New(stream io.ReadWriteCloser, limit int) *Conn {
	c := &Conn{stream: stream, limit: limit, pending: make(chan struct{}, 1), done: make(chan struct{})}
	c.reader = bufio.NewReaderSize(hearing{stream, &c.heard}, 64<<10)
	c.running.Go(c.write)
	// Closing TLS can wait on a peer that has stopped reading, which Fail must not.
	c.running.Go(func() {
		<-c.done
		_ = stream.Close() // The link's own reason for closing is the one that matters.
	})
	return c
}

// hearing counts any byte as a sign of life, so that a large message on a slow link is not silence.
type hearing struct {
	io.Reader
	heard *atomic.Bool
}

func (h hearing) Read(p []byte) (int, error) {
	defer h.heard.Store(true)
	return h.Reader.Read(p)
}

// SetLimit changes the size of the largest message that is accepted. Call it between Receives.
func (c *Conn) SetLimit(limit int) { c.limit = limit }

// Channel is one of a link's channels, for sending.
type Channel struct {
	conn   *Conn
	number uint32
}

// Channel returns the channel with this number.
func (c *Conn) Channel(number uint32) Channel { return Channel{c, number} }

// Send queues the message that head and body make together.
func (ch Channel) Send(head, body []byte) error {
	size := len(head) + len(body)
	if size > MaxMessage {
		err := fmt.Errorf("a message of %d bytes is over the limit of %d", size, MaxMessage)
		ch.conn.Fail(err)
		return err
	}
	c := ch.conn
	c.mu.Lock()
	err, behind := c.err, c.unsent.size() > maxUnsent
	if err == nil && !behind {
		var frame [headSize]byte
		binary.LittleEndian.PutUint32(frame[:], uint32(size))
		binary.LittleEndian.PutUint32(frame[4:], ch.number)
		c.unsent.add(frame[:], head, body)
	}
	c.mu.Unlock()
	if behind {
		c.Fail(ErrBehind)
		return ErrBehind
	}
	if size > 0 {
		c.spoke.Store(true)
	}
	c.wakeWriter()
	return err
}

// SendJSON queues a value. If that fails the link has closed, and Receive says why.
func (ch Channel) SendJSON(value any) {
	body, err := json.Marshal(value)
	if err == nil {
		err = ch.Send(nil, body)
	}
	if err != nil {
		ch.conn.Fail(err)
	}
}

func (c *Conn) wakeWriter() {
	select {
	case c.pending <- struct{}{}:
	default:
	}
}

func (c *Conn) write() {
	var batch backlog
	for {
		select {
		case <-c.pending:
		case <-c.done:
			return
		}
		c.mu.Lock()
		batch, c.unsent = c.unsent, batch[:0]
		finishing := c.finishing
		c.mu.Unlock()
		if err := batch.drain(c.stream); err != nil {
			c.Fail(err)
		}
		if finishing {
			c.Fail(ErrClosed)
		}
	}
}

// Receive waits for the next message, which is the caller's to keep. An error says why the link ended.
func (c *Conn) Receive() (channel uint32, message []byte, err error) {
	for len(message) == 0 {
		if channel, message, err = c.read(); err != nil {
			c.Fail(err)
			return 0, nil, c.err // It is set once, and Fail has seen that done.
		}
	}
	return channel, message, nil
}

func (c *Conn) read() (channel uint32, message []byte, err error) {
	head, err := c.reader.Peek(headSize)
	if err != nil {
		return 0, nil, err
	}
	size, channel := binary.LittleEndian.Uint32(head), binary.LittleEndian.Uint32(head[4:])
	if uint64(size) > uint64(c.limit) {
		return 0, nil, fmt.Errorf("it sent a message of %d bytes, over the limit of %d", size, c.limit)
	}
	_, _ = c.reader.Discard(headSize) // Peek has buffered them.
	message = make([]byte, size)
	_, err = io.ReadFull(c.reader, message)
	return channel, message, err
}

// KeepAlive sends an empty message after each second with no other, and fails the link when the far end has been silent
// for the given time. Silence is counted in ticks, so a process that was itself suspended allows for that.
func (c *Conn) KeepAlive(patience time.Duration) {
	c.running.Go(func() {
		// Ticking on the second wakes a process once for all of its links.
		ticker := time.NewTicker(time.Second - time.Duration(time.Now().Nanosecond()))
		defer ticker.Stop()
		keepPace := sync.OnceFunc(func() { ticker.Reset(time.Second) })
		for silence := time.Duration(0); silence < patience; silence += time.Second {
			select {
			case <-c.done:
				return
			case <-ticker.C:
				keepPace()
			}
			if !c.spoke.Swap(false) {
				_ = c.Channel(0).Send(nil, nil) // A failure has closed the link.
			}
			if c.heard.Swap(false) {
				silence = -time.Second
			}
		}
		c.Fail(ErrSilent)
	})
}

// Fail closes the link without waiting. Receive then returns the first cause that was given.
func (c *Conn) Fail(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err, c.unsent = cause, nil
		close(c.done)
	}
}

// Close gives what is queued a second to leave, and closes the link.
func (c *Conn) Close() {
	c.mu.Lock()
	c.finishing = true
	c.mu.Unlock()
	c.wakeWriter()
	select {
	case <-c.done:
	case <-time.After(time.Second):
		c.Fail(ErrClosed)
	}
	c.running.Wait()
}
