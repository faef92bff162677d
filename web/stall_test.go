package web

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pipeListener accepts connections that live in memory, where a test's fake clock governs their deadlines.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return loopbackConn{conn}, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

type loopbackConn struct{ net.Conn }

func (loopbackConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv6loopback} }

// dial sends the operator's request line and headers, and returns the connection.
func dial(t *testing.T, appliance Appliance, line string, contentLength int) net.Conn {
	client, accepted := net.Pipe()
	listener := make(pipeListener, 1)
	listener <- accepted
	server := &http.Server{Handler: newServer(appliance, operatorToken)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	_, err := fmt.Fprintf(client, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n",
		line, operatorToken, contentLength)
	require.NoError(t, err)
	return client
}

func TestABodyThatNeverComesIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reply, err := io.ReadAll(dial(t, &fakeAppliance{}, "POST /api/v1/session", 10))
		require.NoError(t, err)
		assert.Contains(t, string(reply), "cut short")
	})
}

func TestResultsOutlastAQuietCameraButNotAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		appliance := &fakeAppliance{results: make(chan []byte, 1)}
		client := dial(t, appliance, "GET /api/v1/cameras/door/results", 0)
		read := func() (string, error) {
			buffer := make([]byte, 4096)
			n, err := client.Read(buffer)
			return string(buffer[:n]), err
		}
		for _, want := range []string{"200 OK", "first", "second"} {
			if want != "200 OK" {
				time.Sleep(time.Hour)
				appliance.results <- []byte(want)
			}
			got, err := read()
			require.NoError(t, err)
			assert.Contains(t, got, want)
		}

		appliance.results <- []byte("unread")
		time.Sleep(stalledReaderTimeout + time.Second)
		_, err := read()
		assert.ErrorIs(t, err, io.EOF)
	})
}
