package rtpvideo

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// maxParameterSetSize is far above any real one, and bounds what a camera can make us keep.
	maxParameterSetSize = 4 << 10
	// maxReorder is the size of the largest decoded picture buffer.
	maxReorder = 16

	// SEI payload types, which the two codecs share.
	seiRecoveryPoint      = 6
	seiDisplayOrientation = 47
)

var startCode = []byte{0, 0, 0, 1}

// The kinds of parameter set, in the order that a decoder needs them.
const (
	vps = iota
	sps
	pps
)

type setID struct{ kind, id int }

// sequence is what the latest SPS says.
type sequence struct {
	width, height int
	reorder       int
	interlaced    bool
}

// nalInfo is what one NAL unit says about its picture.
type nalInfo struct {
	set      *setID    // for a parameter set that is well formed
	sequence *sequence // for an SPS
	sei      []byte    // the messages of an SEI, still escaped
	instant  bool      // a slice of a picture that resets the decoder
	recovery bool      // a slice of a picture where decoding may begin
	intra    bool      // a slice that is not predicted
	reorder  int       // the reordering that a slice implies where the SPS does not say
}

// dialect is where H.264 and H.265 differ.
type dialect interface {
	name() string
	// decode returns the NAL units that a packet completes.
	decode(packet *rtp.Packet) (nalus [][]byte, unfinished bool, err error)
	reset()
	partOfKey(payload []byte) bool
	role(nalu []byte) role
	inspect(nalu []byte) nalInfo
}

// nalSyntax is the syntax of H.264 and H.265.
type nalSyntax struct {
	dialect     dialect
	packets     uint16
	sets        map[setID][]byte
	sequence    *sequence
	hasPPS      bool
	reorder     int
	orientation codec.Orientation
}

func newNALSyntax(dialect dialect, outOfBand [][]byte) *nalSyntax {
	s := &nalSyntax{dialect: dialect, sets: map[setID][]byte{}}
	dialect.reset()
	for _, sets := range outOfBand {
		for _, nalu := range splitAnnexB(sets) {
			s.keep(nalu, dialect.inspect(nalu))
		}
	}
	return s
}

// splitAnnexB returns the NAL units of data, whose first start code may be missing.
func splitAnnexB(data []byte) (nalus [][]byte) {
	for nalu := range bytes.SplitSeq(data, startCode[1:]) {
		if nalu = bytes.TrimRight(nalu, "\x00"); len(nalu) > 0 {
			nalus = append(nalus, nalu)
		}
	}
	return nalus
}

func (s *nalSyntax) unpack(payload []byte) (parts []part, unfinished bool, err error) {
	// The library's decoders are given a marker on every packet and numbers without gaps, so that they
	// only undo fragmenting and aggregation, and leave it to us where a picture ends.
	s.packets++
	nalus, unfinished, err := s.dialect.decode(&rtp.Packet{
		Header:  rtp.Header{Marker: true, SequenceNumber: s.packets},
		Payload: payload,
	})
	for _, joined := range nalus {
		for _, nalu := range splitAnnexB(joined) {
			parts = append(parts, part{data: nalu, role: s.dialect.role(nalu)})
		}
	}
	return parts, unfinished, err
}

func (s *nalSyntax) partOfKey(payload []byte) bool { return s.dialect.partOfKey(payload) }

func (s *nalSyntax) forget() { s.dialect.reset() }

func (s *nalSyntax) fields() bool { return s.sequence != nil && s.sequence.interlaced }

// keep remembers the latest parameter set of each id.
func (s *nalSyntax) keep(nalu []byte, info nalInfo) {
	if info.set == nil || len(nalu) > maxParameterSetSize {
		return
	}
	s.sets[*info.set] = bytes.Clone(nalu)
	s.hasPPS = s.hasPPS || info.set.kind == pps
	if info.sequence != nil && (s.sequence == nil || *s.sequence != *info.sequence) {
		s.sequence, s.reorder = info.sequence, min(info.sequence.reorder, maxReorder)
	}
}

func (s *nalSyntax) parse(parts []part) picture {
	var instant, recovery, predicted bool
	isSet := make([]bool, len(parts))
	for i, part := range parts {
		info := s.dialect.inspect(part.data)
		s.keep(part.data, info)
		isSet[i] = info.set != nil
		instant = instant || info.instant
		recovery = s.readSEI(info.sei) || recovery || info.recovery
		predicted = predicted || part.role != prefix && !info.intra
		s.reorder = max(s.reorder, info.reorder)
	}

	result := picture{reorder: s.reorder}
	switch {
	case instant, recovery && !predicted && s.reorder == 0:
		result.entry = independent
	case recovery, !predicted:
		result.entry = gradual
	}
	if s.sequence != nil && s.hasPPS {
		result.format = &codec.Format{
			Codec: s.dialect.name(), Width: s.sequence.width, Height: s.sequence.height, Orientation: s.orientation,
		}
	}
	result.bytes = func(key bool) []byte {
		nalus := [][]byte{nil}
		if key {
			nalus = append(nalus, s.sortedSets()...)
		}
		for i, part := range parts {
			if !key || !isSet[i] {
				nalus = append(nalus, part.data)
			}
		}
		return bytes.Join(nalus, startCode)
	}
	return result
}

func (s *nalSyntax) sortedSets() (nalus [][]byte) {
	byKind := func(a, b setID) int { return cmp.Or(a.kind-b.kind, a.id-b.id) }
	for _, id := range slices.SortedFunc(maps.Keys(s.sets), byKind) {
		nalus = append(nalus, s.sets[id])
	}
	return nalus
}

// readSEI notes the display orientation, and reports whether there is a recovery point (H.264, D.1).
func (s *nalSyntax) readSEI(escaped []byte) (recovery bool) {
	messages := h264.EmulationPreventionRemove(escaped)
	number := func() (n int) {
		for len(messages) > 0 {
			next := messages[0]
			n, messages = n+int(next), messages[1:]
			if next != 0xff {
				break
			}
		}
		return n
	}
	for len(messages) > 1 {
		kind, size := number(), number()
		if size > len(messages) {
			break
		}
		switch kind {
		case seiRecoveryPoint:
			recovery = true
		case seiDisplayOrientation:
			s.orientation = displayOrientation(messages[:size])
		}
		messages = messages[size:]
	}
	return recovery
}

// displayOrientation reads a cancel flag, two flips, and then 16 bits of anticlockwise rotation.
func displayOrientation(message []byte) codec.Orientation {
	if len(message) < 3 || message[0]&0x80 != 0 {
		return codec.Orientation{}
	}
	flipX, flipY := message[0]&0x40 != 0, message[0]&0x20 != 0
	rotation := int(message[0]&0x1f)<<11 | int(message[1])<<3 | int(message[2])>>5
	turns := 4 - (rotation+1<<13)>>14
	if flipY {
		turns += 2 // Upside down is mirrored and turned half way.
	}
	return codec.Orientation{Mirror: flipX != flipY, QuarterTurns: turns % 4}
}
