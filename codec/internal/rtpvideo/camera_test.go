package rtpvideo

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// packetise is a camera that behaves, except that both of its counters are about to wrap.
func packetise(units []codec.AccessUnit, split func(unit []byte) [][]byte) (packets []*rtp.Packet) {
	for _, unit := range units {
		payloads := split(unit.Data)
		for i, payload := range payloads {
			header := rtp.Header{Timestamp: Ticks(unit.PTS) - 20000, Marker: i == len(payloads)-1}
			packets = append(packets, &rtp.Packet{Header: header, Payload: payload})
		}
	}
	return renumber(packets)
}

func renumber(packets []*rtp.Packet) []*rtp.Packet {
	for i, packet := range packets {
		packet.SequenceNumber = uint16(65520 + i)
	}
	return packets
}

func packed(codecName string) func([]byte) [][]byte {
	return func(unit []byte) [][]byte { return Pack(codecName, unit) }
}

// oneByOne sends each NAL unit in a packet of its own, however large, as cameras do over TCP.
var oneByOne = splitAnnexB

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

func keys(units []codec.AccessUnit) (indexes []int) {
	for i, unit := range units {
		if unit.Key {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// without removes H.264 NAL units of the given types from the units from index on.
func without(units []codec.AccessUnit, index int, types ...byte) []codec.AccessUnit {
	units = slices.Clone(units)
	for i := index; i < len(units); i++ {
		kept := slices.DeleteFunc(splitAnnexB(units[i].Data), func(nalu []byte) bool { return slices.Contains(types, nalu[0]&0x1f) })
		units[i].Data = bytes.Join(append([][]byte{nil}, kept...), startCode)
	}
	return units
}

// packetsOf returns the indexes of one picture's packets.
func packetsOf(packets []*rtp.Packet, position int) (indexes []int) {
	for i, packet := range packets {
		if packet.Timestamp-packets[0].Timestamp == Ticks(time.Duration(position)*cameratest.Interval) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
