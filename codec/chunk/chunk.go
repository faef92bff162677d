// Package chunk puts access units into the form that every browser's WebCodecs takes.
package chunk

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/mobilestorm/mobilestorm/codec"
)

// H.264's types of NAL unit (table 7-1).
const (
	typeMask     = 0x1f
	sequenceSet  = 7
	pictureSet   = 8
	delimiter    = 9
	maxSequences = 31
	maxPictures  = 255
)

// Config is a VideoDecoderConfig.
type Config struct {
	Codec       string
	Description []byte
}

// Configure returns the configuration for the GOP that starts with a key unit.
func Configure(name string, key []byte) (Config, error) {
	switch name {
	case codec.H264:
		return configureH264(key)
	case codec.H265:
		// Without a description the stream is Annex B, and its own parameter sets count.
		return Config{Codec: "hev1.1.6.L153.B0"}, nil
	case codec.VP8:
		return Config{Codec: "vp8"}, nil
	default:
		return Config{}, fmt.Errorf("a browser node does not decode %s", name)
	}
}

// configureH264 makes an avcC record (ISO/IEC 14496-15, 5.3.3.1), since Safari takes no other form.
func configureH264(key []byte) (Config, error) {
	var sequences, pictures [][]byte
	for nal := range NALUnits(key) {
		switch kind := nal[0] & typeMask; {
		case len(nal) > 0xffff:
		case kind == sequenceSet && len(nal) >= 4 && len(sequences) < maxSequences:
			sequences = append(sequences, nal)
		case kind == pictureSet && len(pictures) < maxPictures:
			pictures = append(pictures, nal)
		}
	}
	if len(sequences) == 0 || len(pictures) == 0 {
		return Config{}, errors.New("the GOP does not begin with its parameter sets")
	}
	profile := sequences[0][1:4]
	const version, fourByteLengths, reserved = 1, 0xff, 0xe0
	record := append(append([]byte{version}, profile...), fourByteLengths, reserved|byte(len(sequences)))
	record = append(appendSets(record, sequences), byte(len(pictures)))
	return Config{Codec: fmt.Sprintf("avc1.%x", profile), Description: appendSets(record, pictures)}, nil
}

func appendSets(record []byte, sets [][]byte) []byte {
	for _, set := range sets {
		record = append(binary.BigEndian.AppendUint16(record, uint16(len(set))), set...)
	}
	return record
}

// Pack returns a unit's data as the configuration promised it. That of a GOP's first unit loses the
// parameter sets, which are in the configuration.
func Pack(name string, data []byte, first bool) []byte {
	if name != codec.H264 {
		return data
	}
	packed := make([]byte, 0, len(data)+16)
	for nal := range NALUnits(data) {
		if kind := nal[0] & typeMask; kind != delimiter && (!first || kind != sequenceSet && kind != pictureSet) {
			packed = append(binary.BigEndian.AppendUint32(packed, uint32(len(nal))), nal...)
		}
	}
	return packed
}
