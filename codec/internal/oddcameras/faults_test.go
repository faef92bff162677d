package oddcameras

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/internal/cameratest"
	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// fault is what an odd camera sends, and what must come of it.
type fault struct {
	// only is nil for a fault that can occur over every protocol.
	only func(protocol) bool
	// parameters replace the usual ones in the SDP.
	parameters string
	packets    []*rtp.Packet
	want       []codec.AccessUnit
	// lost is how many packets must be reported as lost.
	lost int
}

func overTCP(p protocol) bool  { return p.ordered }
func overUDP(p protocol) bool  { return !p.ordered }
func overRTSP(p protocol) bool { return !p.webRTC }
func overWHIP(p protocol) bool { return p.webRTC }

// followed is one clip after another.
func followed(first, second []codec.AccessUnit) []codec.AccessUnit {
	both := slices.Concat(first, second)
	for i := len(first); i < len(both); i++ {
		both[i].PTS += time.Duration(len(first)) * cameratest.Interval
	}
	return both
}

// sent ends with one more picture, without which a camera with no markers has not finished its last.
func sent(clip []codec.AccessUnit, split func([]byte) [][]byte) []*rtp.Packet {
	return cameratest.Packetise(followed(clip, clip[:1]), split)
}

func packed(clip []codec.AccessUnit) []*rtp.Packet {
	return sent(clip, func(unit []byte) [][]byte { return rtpvideo.Pack(clip[0].Format.Codec, unit) })
}

func whole(clip []codec.AccessUnit) fault { return fault{packets: packed(clip), want: clip} }

func each(packets []*rtp.Packet, change func(*rtp.Packet)) []*rtp.Packet {
	for _, packet := range packets {
		change(packet)
	}
	return packets
}

// changedAt changes every packet from the picture at this position on.
func changedAt(position int, packets []*rtp.Packet, change func(*rtp.Packet)) []*rtp.Packet {
	each(packets[cameratest.PacketsOf(packets, position)[0]:], change)
	return packets
}

func parameterSetFaults(t *testing.T, clip []codec.AccessUnit) map[string]fault {
	const sps, pps = cameratest.NALSPS, cameratest.NALPPS
	sets, bare := cameratest.ParameterSets(clip), packed(cameratest.Without(clip, 0, sps, pps))
	otherIDs := cameratest.Encode(t, codec.H264, "-b:v", "200k", "-profile:v", "baseline", "-x264-params", "sps-id=3")
	turned := cameratest.Encode(t, codec.H264, "-b:v", "200k", "-s", "160x96",
		"-bsf:v", "h264_metadata=display_orientation=insert:rotate=90:flip=horizontal")
	for _, key := range cameratest.Keys(turned) {
		turned[key].Format = &codec.Format{Codec: codec.H264, Width: 160, Height: 96, Orientation: codec.Orientation{QuarterTurns: 3, Mirror: true}}
	}
	return map[string]fault{
		"parameter sets only in the SDP": {parameters: "packetization-mode=1;" + cameratest.Sprop(sets...), packets: bare, want: clip},
		"parameter sets in the SDP with start codes and junk, in mode 0": {
			parameters: "packetization-mode=0; " + cameratest.Sprop(sets[1], nil, append([]byte{0, 0, 0, 1}, sets[0]...), []byte{0x67}) +
				",!!,;profile-level-id=none",
			packets: bare, want: clip,
		},
		"more than two parameter sets": {
			parameters: cameratest.Sprop(slices.Concat(sets, cameratest.ParameterSets(otherIDs))...),
			packets:    packed(cameratest.Without(followed(clip, otherIDs), 0, sps, pps)), want: followed(clip, otherIDs),
		},
		"parameter sets only once":                      {packets: packed(cameratest.Without(clip, 1, sps, pps)), want: clip},
		"a stale SPS in the SDP":                        {parameters: cameratest.Sprop(cameratest.ParameterSets(turned)...), packets: packed(clip), want: clip},
		"a change of size, with rotation and mirroring": whole(followed(clip, turned)),
	}
}

func packingFaults(clip []codec.AccessUnit) map[string]fault {
	oneByOne := func() []*rtp.Packet { return sent(clip, cameratest.NALUnits) }
	between := func(stray rtp.Packet) (packets []*rtp.Packet) {
		for _, packet := range packed(clip) {
			packets = append(packets, packet, new(stray))
		}
		return packets
	}
	large := slices.Clone(clip)
	filler := slices.Concat([]byte{0, 0, 1, 12}, bytes.Repeat([]byte{0xff}, 3000), []byte{0x80})
	large[3].Data = slices.Concat(large[3].Data, filler)
	markedSlices := each(oneByOne(), func(p *rtp.Packet) { p.Marker = true })
	// WebRTC's markers are believed until one lies, so the first picture is cut short and a keyframe is asked for.
	firstSliceAlone := codec.AccessUnit{Key: true, Format: clip[0].Format}
	firstSliceAlone.Data = append([]byte{0, 0, 1}, bytes.Join(cameratest.NALUnits(clip[0].Data)[:4], []byte{0, 0, 1})...)
	return map[string]fault{
		"whole units with start codes, in oversized datagrams": {packets: sent(large, func(unit []byte) [][]byte { return [][]byte{unit} }), want: clip},
		"no marker":                  {packets: each(packed(clip), func(p *rtp.Packet) { p.Marker = false }), want: clip},
		"a marker on every NAL unit": {only: overRTSP, packets: markedSlices, want: clip},
		"a marker on every NAL unit, at first believed": {only: overWHIP, packets: markedSlices, want: append([]codec.AccessUnit{firstSliceAlone}, clip[cameratest.GOP:]...)},
		"a marker on the SPS, which has a timestamp of its own": {want: clip, packets: each(oneByOne(), func(p *rtp.Packet) {
			if p.Payload[0]&0x1f == cameratest.NALSPS {
				p.Marker, p.Timestamp = true, p.Timestamp-1
			}
		})},
		"padding between all packets": {want: clip, packets: cameratest.Renumber(between(rtp.Packet{
			Header: rtp.Header{Version: 2, SSRC: 1, Timestamp: 7, Marker: true, Padding: true, PaddingSize: 200},
		}))},
		"packets of a type that was not agreed": {only: overWHIP, want: clip, packets: cameratest.Renumber(between(rtp.Packet{
			Header: rtp.Header{Version: 2, SSRC: 1, PayloadType: 125}, Payload: []byte("<motion/>"),
		}))},
		"metadata from another source among the packets": {want: clip, packets: between(rtp.Packet{
			Header: rtp.Header{Version: 2, SSRC: 2, PayloadType: 125}, Payload: []byte("<motion/>"),
		})},
	}
}

func numberingFaults(clip []codec.AccessUnit) map[string]fault {
	const hour = 3600 * rtpvideo.ClockRate
	// The step falls inside a GOP.
	stepped := func(step int32) fault {
		return fault{want: clip, packets: changedAt(13, packed(clip), func(p *rtp.Packet) { p.Timestamp += uint32(step) })}
	}
	shuffled := packed(clip)
	for chunk := range slices.Chunk(shuffled[1:], 7) {
		slices.Reverse(chunk)
	}
	lossy := packed(clip)
	lost := cameratest.PacketsOf(lossy, 5)[0]
	lossy = slices.Delete(lossy, lost, lost+1)
	return map[string]fault{
		"counters that wrap":            whole(clip),
		"one timestamp and no marker":   {packets: each(packed(clip), func(p *rtp.Packet) { p.Marker, p.Timestamp = false, 1 }), want: clip},
		"timestamps that run backwards": {packets: each(packed(clip), func(p *rtp.Packet) { p.Timestamp = -p.Timestamp }), want: clip},
		"timestamps that restart":       stepped(-13 * int32(cameratest.TicksPerFrame)),
		"a jump ahead by hours":         stepped(3 * hour),
		"a jump back by hours":          stepped(-3 * hour),
		// WHIP's offer fixes the SSRC, and cannot be made again.
		"a new SSRC": {only: overRTSP, want: clip, packets: changedAt(cameratest.GOP, packed(clip), func(p *rtp.Packet) {
			p.SSRC, p.SequenceNumber, p.Timestamp = 9, p.SequenceNumber-20, p.Timestamp+hour
		})},
		"one sequence number":             {only: overTCP, packets: each(packed(clip), func(p *rtp.Packet) { p.SequenceNumber = 0 }), want: clip},
		"reordered and doubled":           {only: overUDP, packets: slices.Insert(shuffled, 20, shuffled[3], shuffled[17], shuffled[21]), want: clip},
		"a lost packet costs its picture": {only: overRTSP, packets: lossy, want: slices.Concat(clip[:5], clip[6:]), lost: 1},
		"a lost packet that is not sent again costs the rest of its GOP": {
			only: overWHIP, packets: lossy, want: slices.Concat(clip[:5], clip[cameratest.GOP:]), lost: 1,
		},
	}
}

func encodingFaults(t *testing.T) map[string]fault {
	encode := func(name string, options ...string) []codec.AccessUnit {
		return cameratest.Encode(t, name, append(options, "-b:v", "200k")...)
	}
	// uncuttable is a clip whose only key unit is its first, whatever its encoder calls the others.
	uncuttable := func(clip []codec.AccessUnit) fault {
		for i := 1; i < len(clip); i++ {
			clip[i].Key, clip[i].Format = false, nil
		}
		return whole(clip)
	}
	return map[string]fault{
		"a GOP that does not end": whole(encode(codec.H264, "-g", "1000")),
		"intra-refresh":           uncuttable(encode(codec.H264, "-intra-refresh", "1")),
		"open GOPs":               uncuttable(encode(codec.H264, "-bf", "3", "-b_strategy", "0", "-x264-params", "open-gop=1")),
		"B-frames":                whole(encode(codec.H264, "-bf", "3", "-b_strategy", "0")),
		"H.265 with B-frames":     whole(encode(codec.H265, "-bf", "3")),
	}
}
