package node_test

import (
	"crypto/tls"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline"
)

// farEnd has the test binary play the other process. It holds the role, the address and the authority's fingerprint.
const farEnd = "MOBILESTORM_FAR_END"

func TestMain(m *testing.M) {
	settings := strings.Fields(os.Getenv(farEnd))
	if len(settings) == 0 {
		os.Exit(m.Run())
	}
	identity, err := trust.NewIdentity()
	if err != nil {
		panic(err)
	}
	conn, err := tls.Dial("tcp", settings[1], identity.ClientConfig(settings[2]))
	if err != nil {
		panic(err)
	}
	if settings[0] == "stream" {
		_, _ = io.Copy(io.Discard, conn)
		return
	}
	sink := pipeline.BoltFunc(func(pipeline.Tuple, *pipeline.Output) error { return nil })
	node.ServeWorker(pipeline.NewWorker("far", 1, map[string]pipeline.BoltFactory{"sink": sink.Factory}), conn, nil)
}

func startFarEnd(b *testing.B, role string) net.Conn {
	authority, err := trust.NewAuthority()
	require.NoError(b, err)
	certificate, err := authority.Issue([]string{"127.0.0.1"})
	require.NoError(b, err)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", trust.ServerConfig(certificate))
	require.NoError(b, err)
	defer listener.Close()
	far := exec.Command(os.Args[0])
	far.Env = append(os.Environ(), farEnd+"="+role+" "+listener.Addr().String()+" "+authority.Fingerprint())
	require.NoError(b, far.Start())
	conn, err := listener.Accept()
	require.NoError(b, err)
	require.NoError(b, conn.(*tls.Conn).Handshake())
	b.Cleanup(func() {
		_ = conn.Close()
		require.NoError(b, far.Wait())
	})
	return conn
}

type flood struct {
	out         *pipeline.SpoutOutput
	payload     any
	left, acked int
}

func (f *flood) Next() error {
	if f.left == 0 {
		return io.EOF
	}
	f.left--
	f.out.Emit(nil, f.payload)
	return nil
}

func (f *flood) Ack(any)         { f.acked++ }
func (f *flood) Fail(any, error) {}

func timeTuples(b *testing.B, count int, payload []byte) time.Duration {
	conn := link.New(startFarEnd(b, "tuples"), link.MaxMessage)
	defer conn.Close()
	home := pipeline.NewWorker("home", 0, nil)
	defer home.Close()
	peer := home.Attach("far", conn.Channel(node.PipelineChannel), func() {})
	go func() {
		_ = node.Listen(conn, func(any) error { return nil }, func(_ uint32, message []byte) error { return peer.Receive(message) })
	}()

	builder := pipeline.NewBuilder("flood")
	builder.Spout("flood")
	builder.Bolt("sink").Shuffle("flood")
	topology, err := builder.Build()
	require.NoError(b, err)
	spout, start := &flood{payload: payload, left: count}, time.Now()
	job, err := home.Start(topology, pipeline.Assignment{Slots: map[string][]pipeline.Slot{"sink": {{Worker: "far"}}}},
		pipeline.Registry{Spouts: map[string]pipeline.SpoutFactory{
			"flood": func(_ pipeline.Task, out *pipeline.SpoutOutput) (pipeline.Spout, error) {
				spout.out = out
				return spout, nil
			},
		}}, nil)
	require.NoError(b, err)
	<-job.Done()
	require.Equal(b, count, spout.acked)
	return time.Since(start)
}

func timeStream(b *testing.B, count int, payload []byte) time.Duration {
	conn, start := startFarEnd(b, "stream"), time.Now()
	for range count {
		_, err := conn.Write(payload)
		require.NoError(b, err)
	}
	return time.Since(start)
}

func BenchmarkAcknowledgedTuplesAgainstBareTLS(b *testing.B) {
	const count = 100_000
	payload := make([]byte, 8<<10)
	var tuples, stream time.Duration
	for b.Loop() {
		tuples, stream = tuples+timeTuples(b, count, payload), stream+timeStream(b, count, payload)
	}
	b.ReportMetric(float64(b.N*count)/tuples.Seconds(), "tuples/s")
	b.ReportMetric(100*stream.Seconds()/tuples.Seconds(), "%-of-TLS")
}
