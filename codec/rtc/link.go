package rtc

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"
)

const (
	// linkChunk is the largest message that every browser takes.
	linkChunk = 16 << 10
	// linkResend replaces SCTP's second, after which a node would already be suspect.
	linkResend = 400 * time.Millisecond
	// linkLinger is how long a link's last bytes have to arrive.
	linkLinger = time.Second
)

var errSecondChannel = errors.New("a link has only one data channel")

// Link is a data channel as a stream of bytes.
type Link struct {
	// Fingerprint is that of the certificate whose key the peer has proved to hold.
	Fingerprint [sha256.Size]byte

	session *session
	channel *webrtc.DataChannel
	reader  *bufio.Reader
	writer  io.Writer
}

// Link answers an offer of one data channel and nothing else. ctx covers only the answering.
// The caller must call open, which waits a bounded time for the peer.
func (s *Server) Link(ctx context.Context, text string) (answer string, open func() (*Link, error), err error) {
	var description sdp.SessionDescription
	if description.UnmarshalString(text) != nil {
		return "", nil, badOffer("it is not valid SDP")
	}
	if media := description.MediaDescriptions; len(media) != 1 || media[0].MediaName.Media != "application" {
		return "", nil, badOffer("it must have a data channel and no tracks")
	}
	settings := s.network.settings
	settings.DetachDataChannels()
	settings.EnableDataChannelBlockWrite(true)
	settings.SetSCTPRTOMax(linkResend)
	session, err := openSession(settings, &webrtc.MediaEngine{}, &interceptor.Registry{})
	if err != nil {
		return "", nil, err
	}

	opened := make(chan *webrtc.DataChannel, 1)
	var taken atomic.Bool
	session.peer.OnDataChannel(func(channel *webrtc.DataChannel) {
		if taken.Swap(true) {
			session.end(errSecondChannel)
			return
		}
		channel.OnOpen(func() { opened <- channel })
	})
	if answer, err = s.accept(ctx, session, offer{text: text}, func() {}); err != nil {
		return "", nil, err
	}
	return answer, func() (*Link, error) {
		select {
		case channel := <-opened:
			return newLink(session, channel)
		case <-time.After(connectTimeout):
			session.end(errNeverConnected)
		case <-session.ctx.Done():
		}
		return nil, context.Cause(session.ctx)
	}, nil
}

func newLink(session *session, channel *webrtc.DataChannel) (*Link, error) {
	messages, err := channel.Detach()
	if err != nil {
		session.end(err)
		return nil, err
	}
	return &Link{
		Fingerprint: sha256.Sum256(session.peer.SCTP().Transport().GetRemoteCertificate()),
		// A message must be read whole, and the buffer is never asked for less than its size.
		session: session, channel: channel, reader: bufio.NewReaderSize(messages, linkChunk), writer: messages,
	}, nil
}

// Read returns io.EOF once the peer has gone, in whatever way.
func (l *Link) Read(p []byte) (int, error) {
	n, err := l.reader.Read(p)
	if err != nil && !errors.Is(err, io.ErrShortBuffer) {
		err = io.EOF
	}
	return n, err
}

// Write waits while the peer is behind.
func (l *Link) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, linkChunk) {
		if _, err := l.writer.Write(chunk); err != nil {
			return written, io.ErrClosedPipe
		}
		written += len(chunk)
	}
	return written, nil
}

// Close lets what was written arrive, since a node's last message says why it was refused.
func (l *Link) Close() error {
	drained := make(chan struct{}, 1)
	l.channel.OnBufferedAmountLow(func() {
		select {
		case drained <- struct{}{}:
		default:
		}
	})
	if l.channel.BufferedAmount() > 0 {
		select {
		case <-drained:
		case <-time.After(linkLinger):
		case <-l.session.ctx.Done():
		}
	}
	l.session.end(errClosing)
	return nil
}
