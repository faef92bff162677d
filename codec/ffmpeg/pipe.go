package ffmpeg

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// maxHead is how far into a file its MP4 boxes are followed, in search of the index or the pictures.
const maxHead = 64 << 10

// fromPipe takes over a pipe, and returns a file that gives the same bytes. That is another pipe if they can be
// read as they come, and otherwise a temporary copy, which has no name and so goes when it is closed.
func fromPipe(pipe *os.File) (file *os.File, seekable bool, err error) {
	source := bufio.NewReaderSize(pipe, maxHead)
	if !isTIFF(source) && !hasIndexLast(source) {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, false, errors.Join(err, pipe.Close())
		}
		go func() {
			_, _ = io.Copy(writer, source) // Whichever end stops, the reader sees the end of the file.
			_, _ = writer.Close(), pipe.Close()
		}()
		return reader, false, nil
	}
	defer pipe.Close() //nolint:errcheck // It was only read.
	whole, err := os.CreateTemp("", "mobilestorm-")
	if err == nil {
		_ = os.Remove(whole.Name()) // At worst it is left behind.
		if _, err = io.Copy(whole, source); err == nil {
			_, err = whole.Seek(0, io.SeekStart)
		}
	}
	if err != nil {
		_ = whole.Close()
		return nil, false, fmt.Errorf("this kind of file must be copied to be read from a pipe, so give its path instead: %w", err)
	}
	return whole, true, nil
}

func isTIFF(source *bufio.Reader) bool {
	magic, _ := source.Peek(4) // It is short if the file is.
	return bytes.Equal(magic, []byte("II*\x00")) || bytes.Equal(magic, []byte("MM\x00*"))
}

// hasIndexLast reports whether a file is an MP4 whose pictures come before their index, as cameras and phones
// write it (ISO/IEC 14496-12, 4.2).
func hasIndexLast(source *bufio.Reader) bool {
	const headerSize = 8
	for at := 0; ; {
		head, err := source.Peek(at + headerSize)
		if err != nil {
			return at > 0 && errors.Is(err, bufio.ErrBufferFull)
		}
		size := binary.BigEndian.Uint32(head[at:])
		switch string(head[at+4:]) {
		case "mdat":
			return true
		case "ftyp", "free", "skip", "wide", "uuid":
			at += int(min(max(size, headerSize), maxHead))
		default:
			return false
		}
	}
}
