package benchmark

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/internal/pipelinetest"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox"
	"github.com/mobilestorm/mobilestorm/pipeline/sandbox/wasm"
)

// farEnd has the test binary play the other process. It holds the role, the address and the authority's fingerprint.
const farEnd = "MOBILESTORM_FAR_END"

var sink = pipeline.BoltFunc(func(pipeline.Tuple, *pipeline.Output) error { return nil }).Factory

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
	node.ServeWorker(pipeline.NewWorker("far", 1, map[string]pipeline.BoltFactory{"beast": sink}), conn, nil)
}

func startFarEnd(b *testing.B, role string) (_ net.Conn, end func()) {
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
	return conn, func() {
		_ = conn.Close()
		require.NoError(b, far.Wait())
	}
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
	f.out.Send(nil, pipeline.Message{Key: "sink", Payload: f.payload})
	return nil
}

func (f *flood) Ack(any)         { f.acked++ }
func (f *flood) Fail(any, error) {}

// timeTuples runs the bolt here, or in another process if it is nil.
func timeTuples(b *testing.B, bolt pipeline.BoltFactory, count, size, pending int) time.Duration {
	home, slot := pipeline.NewWorker("home", 1, map[string]pipeline.BoltFactory{"beast": bolt}), pipeline.Slot{Worker: "home"}
	defer home.Close()
	if bolt == nil {
		stream, end := startFarEnd(b, "tuples")
		defer end()
		conn := link.New(stream, link.MaxMessage)
		defer conn.Close()
		slot.Worker = "far"
		peer := home.Attach(slot.Worker, conn.Channel(node.PipelineChannel), func() {})
		go func() {
			_ = node.Listen(conn, func(any) error { return nil }, func(_ uint32, message []byte) error { return peer.Receive(message) })
		}()
	}

	builder := pipeline.NewBuilder("flood").MaxPending(pending)
	builder.Spout("flood")
	builder.Bolt("beast").Shuffle("flood")
	topology, err := builder.Build()
	require.NoError(b, err)
	spout, start := &flood{payload: make([]byte, size), left: count}, time.Now()
	job, err := home.Start(topology, pipeline.Assignment{Slots: map[string][]pipeline.Slot{"beast": {slot}}},
		pipeline.Registry{Spouts: map[string]pipeline.SpoutFactory{
			"flood": func(_ pipeline.Task, out *pipeline.SpoutOutput) (pipeline.Spout, error) {
				spout.out = out
				return spout, nil
			},
		}}, func(failure *pipeline.TaskError) { b.Error(failure) })
	require.NoError(b, err)
	<-job.Done()
	require.Equal(b, count, spout.acked)
	return time.Since(start)
}

// cpuUsed counts this process and those that it has waited for.
func cpuUsed(b *testing.B) (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(who, &usage))
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}

func sandboxed(b *testing.B) pipeline.BoltFactory {
	module, err := pipelinetest.BuildModule("../sandbox/wasm/testdata/zoo")
	require.NoError(b, err)
	module, err = sandbox.Pack(module)
	require.NoError(b, err)
	program, err := wasm.Compile.Load(b.Context(), module)
	require.NoError(b, err)
	b.Cleanup(program.Close)
	return program.Bolt
}

// Latency is from emitting a tuple to its acknowledgement, with one pending at a time.
func BenchmarkAcknowledgedTuples(b *testing.B) {
	for _, way := range []struct {
		name string
		bolt pipeline.BoltFactory
	}{{"in-process", sink}, {"across-processes", nil}, {"through-WebAssembly", sandboxed(b)}} {
		for _, size := range []int{100, 100_000} {
			b.Run(fmt.Sprintf("%s/%dB", way.name, size), func(b *testing.B) {
				const oneByOne = 2000
				count := min(300_000, 1_000_000_000/size)
				for b.Loop() {
					before := cpuUsed(b)
					b.ReportMetric(float64(count)/timeTuples(b, way.bolt, count, size, 0).Seconds(), "tuples/s")
					b.ReportMetric(1e6*(cpuUsed(b)-before).Seconds()/float64(count), "µs-CPU/tuple")
					b.ReportMetric(1e6*timeTuples(b, way.bolt, oneByOne, size, 1).Seconds()/oneByOne, "µs-latency")
				}
			})
		}
	}
}

func timeStream(b *testing.B, count, size int) time.Duration {
	conn, end := startFarEnd(b, "stream")
	defer end()
	payload, start := make([]byte, size), time.Now()
	for range count {
		_, err := conn.Write(payload)
		require.NoError(b, err)
	}
	return time.Since(start)
}

func BenchmarkAgainstBareTLS(b *testing.B) {
	const count, size = 100_000, 8 << 10
	var tuples, stream time.Duration
	for b.Loop() {
		tuples, stream = tuples+timeTuples(b, nil, count, size, 0), stream+timeStream(b, count, size)
	}
	b.ReportMetric(float64(b.N*count)/tuples.Seconds(), "tuples/s")
	b.ReportMetric(100*stream.Seconds()/tuples.Seconds(), "%-of-TLS")
}
