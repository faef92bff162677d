package rtpvideo

import (
	"bytes"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
)

func FuzzAssemble(f *testing.F) {
	names, separator := []string{codec.H264, codec.H265, codec.VP8}, []byte("||")
	for which, name := range names {
		var datagrams [][]byte
		for _, packet := range cameratest.Packetise(cameratest.Encode(f, name, "-s", "64x64", "-b:v", "20k")[9:13], packed(name)) {
			datagram, err := packet.Marshal()
			require.NoError(f, err)
			datagrams = append(datagrams, datagram)
		}
		f.Add(uint8(which), []byte{0x67, 0x42}, bytes.Join(datagrams, separator))
	}
	f.Fuzz(func(t *testing.T, which uint8, sets, datagrams []byte) {
		name, started := names[int(which)%len(names)], false
		assembler := newAssembler(Track{Codec: name, ParameterSets: [][]byte{sets}}, func(unit codec.AccessUnit) {
			require.True(t, started || unit.Key, "the first unit is not a key")
			require.Equal(t, unit.Key, unit.Format != nil)
			require.NotEmpty(t, unit.Data)
			started = true
		})
		order := sequencer{patience: time.Duration(which / 3), next: assembler.add}
		for datagram := range bytes.SplitSeq(datagrams, separator) {
			if packet := new(rtp.Packet); packet.Unmarshal(datagram) == nil {
				order.add(packet, time.Unix(int64(packet.SSRC), 0))
			}
		}
		order.flush()
		assembler.flush()
		for _, payload := range Pack(name, datagrams) {
			require.LessOrEqual(t, len(payload), payloadSize)
		}
	})
}
