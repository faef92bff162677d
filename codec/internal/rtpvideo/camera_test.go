package rtpvideo

import (
	"errors"
	"testing"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func packed(codecName string) func([]byte) [][]byte {
	return func(unit []byte) [][]byte { return Pack(codecName, unit) }
}

// receive runs a whole connection.
func receive(t testing.TB, track Track, packets []*rtp.Packet) []codec.AccessUnit {
	feed, over := NewFeed(track), errors.New("over")
	for _, packet := range packets {
		feed.Push(packet)
	}
	feed.End(over)
	recording := cameratest.Record(t, feed.Stream)
	require.ErrorIs(t, recording.Wait(), over)
	return recording.Units()
}

// positions gives each unit's place in the clip, for a connection whose first picture was the clip's first.
func positions(units []codec.AccessUnit) (found []int) {
	for _, unit := range units {
		found = append(found, int(unit.PTS/cameratest.Interval))
	}
	return found
}

func span(from, to int) (numbers []int) {
	for ; from < to; from++ {
		numbers = append(numbers, from)
	}
	return numbers
}
