package sandbox

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// parrot is a module whose every reply is the same.
type parrot []byte

func (p parrot) Instantiate() (Instance, error)             { return p, nil }
func (p parrot) Call([]byte, time.Duration) ([]byte, error) { return p, nil }
func (parrot) Close()                                       {}

// counting counts the payload that a bolt sends.
type counting struct{ bytes int }

func (c *counting) Send(message pipeline.Message)     { c.bytes += len(message.Payload.([]byte)) }
func (*counting) Hold() pipeline.Anchor               { return 1 }
func (*counting) Resume(...pipeline.Anchor)           {}
func (*counting) Fail()                               {}
func (*counting) Targets() map[string][]pipeline.Slot { return nil }

func FuzzAModuleCannotSendMoreThanItsReplyHolds(f *testing.F) {
	f.Add([]byte{sent, 1, 0, 1, 'k', 0, 0, 2, 'h', 'i', held, 1, resumed, 1, 1, refused})
	f.Add([]byte{resumed, 0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Add([]byte{described, Version, 2, '{', '}'})
	f.Fuzz(func(t *testing.T, reply []byte) {
		_, _ = Program{parrot(reply)}.Describe()
		bolt, sink := &hostedBolt{&hosted{instance: parrot(reply)}, map[uint64]pipeline.Anchor{}}, &counting{}
		_ = bolt.Execute(pipeline.Tuple{}, &pipeline.Output{Sink: sink})
		require.LessOrEqual(t, sink.bytes, len(reply))
	})
}

func FuzzPackingAModuleAgainChangesNothing(f *testing.F) {
	f.Add([]byte("\x00asm\x01\x00\x00\x00\x00\x02\x01n\x05\x03\x01\x00\x02\x0b\x01\x00"))
	f.Fuzz(func(t *testing.T, module []byte) {
		packed, err := Pack(module)
		if err != nil {
			return
		}
		unpack := Compiler(func(_ context.Context, wasm []byte) (Module, error) { return parrot(wasm), nil })
		program, err := unpack.Load(t.Context(), packed)
		require.NoError(t, err)
		again, err := Pack(program.Module.(parrot))
		require.NoError(t, err)
		require.True(t, bytes.Equal(packed, again))
	})
}
