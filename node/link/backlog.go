package link

import (
	"io"
	"sync"
)

const blockSize = 64 << 10

type block struct {
	bytes [blockSize]byte
	used  int
}

// blocks are shared by all links, so that an idle one holds none and a busy one allocates none.
var blocks = sync.Pool{New: func() any { return new(block) }}

// backlog is the bytes that wait to be written.
type backlog []*block

func (b backlog) size() int { return len(b) * blockSize }

func (b *backlog) add(parts ...[]byte) {
	for _, part := range parts {
		for len(part) > 0 {
			if len(*b) == 0 || (*b)[len(*b)-1].used == blockSize {
				*b = append(*b, blocks.Get().(*block))
			}
			last := (*b)[len(*b)-1]
			copied := copy(last.bytes[last.used:], part)
			part, last.used = part[copied:], last.used+copied
		}
	}
}

// drain writes the bytes, and gives their blocks back.
func (b backlog) drain(stream io.Writer) (err error) {
	for i, next := range b {
		if err == nil {
			_, err = stream.Write(next.bytes[:next.used])
		}
		b[i], next.used = nil, 0
		blocks.Put(next)
	}
	return err
}
