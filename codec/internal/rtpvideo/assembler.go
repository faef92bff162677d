package rtpvideo

import (
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// MaxUnitSize is the largest access unit that is accepted. Larger ones count as lost.
	MaxUnitSize = 8 << 20
	// partOverhead is charged for each part of a unit, so that the cap also bounds their number.
	partOverhead = 32
	// markersToTrust is how many pictures must end in a marker bit before it is taken as their end.
	markersToTrust = 2
	// keyPatience is longer than any sensible GOP. A camera that offers no place to start within it
	// refreshes its picture gradually without saying so, and we start anywhere.
	keyPatience = 12 * time.Second
)

// role is what a part does in an access unit.
type role int

const (
	prefix     role = iota // belongs to the picture whose slice comes next
	firstSlice             // starts a picture
	slice
	filler // not needed for decoding
)

// part is a NAL unit, or the piece of a VP8 frame that one packet holds.
type part struct {
	data []byte
	role role
}

// entry says whether decoding can begin at a picture.
type entry int

const (
	dependent entry = iota
	// gradual pictures can start a stream but not a GOP: those that follow may need earlier ones.
	gradual
	independent
)

// picture is a complete access unit.
type picture struct {
	entry entry
	// reorder is how many pictures may come before this one in decoding order and after it on screen.
	reorder int
	// format is nil until the parameter sets are known.
	format *codec.Format
	// bytes lays the picture out, as a key unit or not.
	bytes func(key bool) []byte
}

// syntax is what the assembler needs to know of a codec.
type syntax interface {
	// unpack returns the parts that a payload completes, and whether it leaves one unfinished.
	unpack(payload []byte) (parts []part, unfinished bool, err error)
	// partOfKey reports whether a payload shows itself to be part of a key unit.
	partOfKey(payload []byte) bool
	// forget drops an unfinished part.
	forget()
	// fields reports whether a picture may be two fields, each with a first slice.
	fields() bool
	parse(parts []part) picture
}

// assembler gathers packets that are in order into access units.
type assembler struct {
	syntax     syntax
	deliver    func(codec.AccessUnit)
	requestKey func()
	clock      clock
	dropped    int
	// seen is what has not been reported yet.
	seen codec.Reception

	// The picture being gathered. Parts from sliceEnd on may yet turn out to lead the next one.
	parts      []part
	sliceEnd   int
	size       int
	timestamp  uint32
	arrived    time.Time
	unfinished bool
	damaged    bool
	vital      bool // it has part of a key unit
	marked     bool // its latest packet had the marker bit

	goodMarkers int // negative for good once a marker has lied
	cutAtMarker bool

	// restart asks for a key unit where the camera sends none. blind says that it marks no place for one either.
	restart, blind bool

	flowing      bool
	waitingSince time.Time
	startPTS     time.Duration
	leading      bool // pictures shown before startPTS may still come, and cannot be decoded
}

func newAssembler(track Track, deliver func(codec.AccessUnit)) *assembler {
	a := &assembler{deliver: deliver, requestKey: track.RequestKey}
	switch track.Codec {
	case codec.H264:
		a.syntax = newNALSyntax(&h264Dialect{}, track.ParameterSets)
	case codec.H265:
		a.syntax = newNALSyntax(&h265Dialect{}, track.ParameterSets)
	default:
		a.syntax = &vp8Syntax{}
	}
	if a.requestKey != nil {
		a.goodMarkers = markersToTrust
	}
	return a
}

func (a *assembler) add(packet arrival) {
	a.seen.Packets++
	if packet.afterGap {
		a.noteGap()
	}
	if len(packet.Payload) == 0 {
		return // Chrome pads a still scene to keep its bandwidth estimate up.
	}
	if packet.Timestamp != a.timestamp {
		a.flush()
		a.cutAtMarker = false
	}
	a.timestamp, a.arrived = packet.Timestamp, packet.at

	parts, unfinished, err := a.syntax.unpack(packet.Payload)
	a.unfinished = unfinished
	a.damaged = a.damaged || err != nil
	for _, part := range parts {
		a.addPart(part)
	}
	a.vital = a.vital || a.syntax.partOfKey(packet.Payload)
	if len(parts) > 0 && a.sliceEnd == len(a.parts) {
		a.marked = packet.Marker
	}
	if packet.Marker && a.goodMarkers >= markersToTrust && a.sliceEnd > 0 && !unfinished && !a.syntax.fields() {
		a.finish()
		a.cutAtMarker = true
	}
}

// noteGap takes the picture that a loss fell in as damaged. A picture whose start was lost is
// recognised by its lack of a first slice.
func (a *assembler) noteGap() {
	a.damaged = a.damaged || a.unfinished || a.sliceEnd > 0 && !a.marked
	a.syntax.forget()
	a.unfinished, a.cutAtMarker = false, false
	if a.requestKey != nil {
		a.awaitKey()
	}
}

func (a *assembler) addPart(p part) {
	switch p.role {
	case filler:
		return
	case firstSlice:
		if a.sliceEnd > 0 && !a.syntax.fields() {
			a.finish()
		}
		a.cutAtMarker = false
	case slice:
		if a.cutAtMarker || a.marked {
			a.goodMarkers = -1 // This camera marks every slice.
		}
		a.damaged = a.damaged || a.sliceEnd == 0
	case prefix:
	}
	if a.size += len(p.data) + partOverhead; a.size > MaxUnitSize {
		a.parts, a.sliceEnd, a.size, a.damaged = nil, 0, 0, true
		a.seen.Oversized++
		return
	}
	a.parts = append(a.parts, p)
	if p.role != prefix {
		a.sliceEnd = len(a.parts)
	}
}

// flush ends the picture being gathered, because nothing more of it can come.
func (a *assembler) flush() {
	if a.unfinished {
		a.syntax.forget()
		a.unfinished, a.damaged = false, true
	}
	if a.sliceEnd > 0 || a.damaged {
		a.finish()
	}
}

func (a *assembler) finish() {
	parts, damaged, vital := a.parts[:a.sliceEnd], a.damaged, a.vital
	if a.marked && a.goodMarkers >= 0 {
		a.goodMarkers = min(a.goodMarkers+1, markersToTrust)
	}
	a.parts = append([]part(nil), a.parts[a.sliceEnd:]...)
	a.sliceEnd, a.size, a.damaged, a.vital, a.marked = 0, 0, false, false, false
	for _, p := range a.parts {
		a.size += len(p.data) + partOverhead
	}

	picture := a.syntax.parse(parts)
	if !damaged {
		a.admit(picture)
		return
	}
	if a.flowing {
		a.dropped++
	}
	// A decoder conceals the loss of an ordinary picture, which beats freezing until a key unit that
	// cannot be asked for.
	if a.requestKey != nil || vital {
		a.awaitKey()
	}
}

func (a *assembler) awaitKey() {
	if a.flowing && a.requestKey != nil {
		a.requestKey()
	}
	a.flowing = false
}

// admit delivers a picture if a decoder that has had the earlier deliveries can decode it.
func (a *assembler) admit(picture picture) {
	unit := codec.AccessUnit{PTS: a.clock.presentation(a.timestamp), Key: picture.entry == independent}
	refresh := picture.entry == gradual || a.blind && !unit.Key
	switch {
	case !a.flowing, a.restart && refresh:
		if a.waitingSince.IsZero() {
			a.waitingSince = a.arrived
		}
		impatient := a.blind || a.requestKey == nil && a.arrived.Sub(a.waitingSince) >= keyPatience
		if picture.format == nil || picture.entry == dependent && !impatient {
			return
		}
		a.flowing, a.waitingSince = true, time.Time{}
		a.startPTS, a.leading = unit.PTS, !unit.Key && picture.reorder > 0
		unit.Key = true
	case a.leading && !unit.Key && unit.PTS < a.startPTS && unit.PTS > a.startPTS-maxLead:
		return
	default:
		a.leading = false
	}
	if refresh {
		a.seen.Refreshes++
	}
	unit.Data = picture.bytes(unit.Key)
	unit.DTS = a.clock.decoding(unit.PTS, picture.reorder)
	if unit.Key {
		unit.Format, a.restart, a.blind = picture.format, false, picture.entry == dependent
	}
	a.deliver(unit)
}
