package link

import (
	"bytes"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func pair(t *testing.T, limit int) (near, far *Conn) {
	one, other := net.Pipe()
	near, far = New(one, limit), New(other, limit)
	t.Cleanup(near.Close)
	t.Cleanup(far.Close)
	return near, far
}

func TestMessagesArriveWholeInOrderAndBeforeTheClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := pair(t, MaxMessage)
		sizes := []int{1, 70 << 10, 3, 1 << 20}
		for channel, size := range sizes {
			require.NoError(t, near.Channel(uint32(channel)).Send([]byte{7}, bytes.Repeat([]byte{byte(channel)}, size)))
		}
		go near.Close()
		for want, size := range sizes {
			channel, message, err := far.Receive()
			require.NoError(t, err)
			require.EqualValues(t, want, channel)
			require.Equal(t, append([]byte{7}, bytes.Repeat([]byte{byte(want)}, size)...), message)
		}
		_, _, err := far.Receive()
		require.ErrorIs(t, err, io.EOF)
	})
}

func TestAMessageOverTheLimitEndsTheLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := pair(t, 10)
		require.NoError(t, near.Channel(1).Send(nil, make([]byte, 11)))
		_, _, err := far.Receive()
		require.EqualError(t, err, "it sent a message of 11 bytes, over the limit of 10")
	})
}

func TestALinkFailsOnlyWhenItsFarEndIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := pair(t, 10)
		near.KeepAlive(3 * time.Second)
		go func() { _, _, _ = far.Receive() }()
		go func() {
			for range 30 {
				_ = far.Channel(0).Send(nil, nil)
				time.Sleep(2 * time.Second)
			}
		}()
		start := time.Now()
		_, _, err := near.Receive()
		require.ErrorIs(t, err, ErrSilent)
		require.InDelta(t, 61.5, time.Since(start).Seconds(), 1)
	})
}

func TestOnlyALinkWithNothingToSaySendsKeepalives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := pair(t, 10)
		near.KeepAlive(time.Minute)
		expect := func(want string) {
			t.Helper()
			_, message, err := far.read()
			require.NoError(t, err)
			require.Equal(t, want, string(message))
		}
		for range 10 {
			require.NoError(t, near.Channel(1).Send(nil, []byte("news")))
			expect("news")
			time.Sleep(700 * time.Millisecond)
		}
		start := time.Now()
		for range 5 {
			expect("")
		}
		require.Equal(t, 5*time.Second, time.Since(start))
	})
}

type recorded struct {
	io.Reader
	io.Writer
}

func (recorded) Close() error { return nil }

func FuzzNoMessageIsOverTheLimitOrMadeUp(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00\x01\x00\x00\x00hi\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		conn := New(recorded{bytes.NewReader(stream), io.Discard}, 16)
		defer conn.Close()
		for _, message, err := conn.Receive(); err == nil; _, message, err = conn.Receive() {
			require.LessOrEqual(t, len(message), 16)
			require.True(t, bytes.Contains(stream, message))
		}
	})
}
