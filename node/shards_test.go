package node

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node/link"
)

func TestShardsAreReadyTogetherAndEndTogether(t *testing.T) {
	var ends []io.ReadWriteCloser
	var shards []*link.Conn
	for range 2 {
		near, far := duplexPipe()
		shard := link.New(far, link.MaxMessage)
		defer shard.Close()
		ends, shards = append(ends, near), append(shards, shard)
	}
	worker := Shard(ends)
	supervisor := link.New(worker, link.MaxMessage)
	defer supervisor.Close()
	expect := func(conn *link.Conn, want string) {
		t.Helper()
		_, message, err := conn.Receive()
		require.NoError(t, err)
		require.Equal(t, want, string(message))
	}

	shards[0].Channel(ControlChannel).SendJSON(workerControl{Ready: true})
	shards[0].Channel(ControlChannel).SendJSON(workerControl{Decoder: "soft"})
	expect(supervisor, `{"decoder":"soft"}`)
	shards[1].Channel(ControlChannel).SendJSON(workerControl{Ready: true})
	expect(supervisor, `{"ready":true}`)

	supervisor.Channel(ControlChannel).SendJSON(workerControl{Closed: 3})
	for _, shard := range shards {
		expect(shard, `{"closed":3}`)
	}

	shards[1].Close()
	require.Error(t, worker.Wait())
	for _, conn := range []*link.Conn{shards[0], supervisor} {
		_, _, err := conn.Receive()
		require.Error(t, err)
	}
}
