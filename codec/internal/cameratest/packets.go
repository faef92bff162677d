package cameratest

import (
	"bytes"
	"slices"
	"time"

	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Types of H.264 NAL unit.
const (
	NALSEI = 6
	NALSPS = 7
	NALPPS = 8
)

// TicksPerFrame is [Interval] on RTP's clock.
const TicksPerFrame = uint32(90000 * Interval / time.Second)

var startCode = []byte{0, 0, 1}

// Packetise is a camera that behaves, except that both of its counters are about to wrap.
func Packetise(units []codec.AccessUnit, split func(unit []byte) [][]byte) (packets []*rtp.Packet) {
	for _, unit := range units {
		payloads := split(unit.Data)
		for i, payload := range payloads {
			header := rtp.Header{Version: 2, SSRC: 1, Timestamp: uint32(unit.PTS/Interval)*TicksPerFrame - 20000, Marker: i == len(payloads)-1}
			packets = append(packets, &rtp.Packet{Header: header, Payload: payload})
		}
	}
	return Renumber(packets)
}

// Renumber gives the packets sequence numbers without gaps.
func Renumber(packets []*rtp.Packet) []*rtp.Packet {
	for i, packet := range packets {
		packet.SequenceNumber = uint16(65500 + i)
	}
	return packets
}

// NALUnits splits a unit for a camera that sends each NAL unit in a packet of its own, however large.
func NALUnits(unit []byte) (nalus [][]byte) {
	for _, nalu := range bytes.Split(unit, startCode)[1:] {
		nalus = append(nalus, bytes.TrimRight(nalu, "\x00"))
	}
	return nalus
}

// ParameterSets are the SPS and the PPS of an H.264 clip.
func ParameterSets(clip []codec.AccessUnit) [][]byte { return NALUnits(clip[0].Data)[:2] }

// Without removes H.264 NAL units of the given types from the units from index on.
func Without(units []codec.AccessUnit, index int, types ...byte) []codec.AccessUnit {
	units = slices.Clone(units)
	for i := index; i < len(units); i++ {
		kept := slices.DeleteFunc(NALUnits(units[i].Data), func(nalu []byte) bool { return slices.Contains(types, nalu[0]&0x1f) })
		units[i].Data = bytes.Join(append([][]byte{nil}, kept...), startCode)
	}
	return units
}

// PacketsOf returns the indexes of one picture's packets.
func PacketsOf(packets []*rtp.Packet, position int) (indexes []int) {
	for i, packet := range packets {
		if packet.Timestamp-packets[0].Timestamp == uint32(position)*TicksPerFrame {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Keys returns the indexes of the key units.
func Keys(units []codec.AccessUnit) (indexes []int) {
	for i, unit := range units {
		if unit.Key {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
