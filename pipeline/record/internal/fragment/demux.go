package fragment

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/chunk"
)

const (
	// boxHead holds a box's size and type.
	boxHead = 8
	// maxBox is several times the largest that is written.
	maxBox = 256 << 20
)

// Read returns the entries of the next box, which may be none, and io.EOF after the last.
// Format and start are those of the file.
func Read(file io.Reader, format codec.Format, start time.Duration) ([]Entry, error) {
	data, err := readBox(nil, file)
	if err != nil {
		return nil, err
	}
	switch string(data[4:boxHead]) {
	case "uuid":
		return readResults(data[boxHead:], start)
	case "moof":
		if data, err = readBox(data, file); err != nil {
			return nil, cutShort(err)
		}
		return readFragment(data, format, start)
	default:
		return nil, nil
	}
}

func readBox(to []byte, file io.Reader) ([]byte, error) {
	var head [boxHead]byte
	if _, err := io.ReadFull(file, head[:]); err != nil {
		return nil, err
	}
	size, before := int(binary.BigEndian.Uint32(head[:])), len(to)
	if size < boxHead || size > maxBox {
		return nil, fmt.Errorf("it has a box of %d bytes", size)
	}
	to = append(slices.Grow(to, size), head[:]...)[:before+size]
	_, err := io.ReadFull(file, to[before+boxHead:])
	return to, cutShort(err)
}

func cutShort(err error) error {
	if err == io.EOF { //nolint:errorlint // Readers do not wrap it.
		return io.ErrUnexpectedEOF
	}
	return err
}

func readFragment(data []byte, format codec.Format, start time.Duration) (entries []Entry, err error) {
	var parts fmp4.Parts
	if err := parts.Unmarshal(data); err != nil {
		return nil, err
	}
	for _, part := range parts {
		for _, track := range part.Tracks {
			at := int64(track.BaseTime)
			for _, sample := range track.Samples {
				var entry Entry
				if track.ID == soundTrack {
					entry.Sound = &codec.Sound{Data: sample.Payload, PTS: start + timeOf(at, codec.OpusRate), Format: &soundFormat}
				} else if entry.Picture, err = pictureOf(sample, at, format, start); err != nil {
					return nil, err
				}
				entries, at = append(entries, entry), at+int64(sample.Duration)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Time(), b.Time()) })
	return entries, nil
}

func pictureOf(sample *fmp4.Sample, at int64, format codec.Format, start time.Duration) (*codec.AccessUnit, error) {
	picture := &codec.AccessUnit{
		Data: sample.Payload, Key: !sample.IsNonSyncSample,
		DTS: start + timeOf(at, videoRate), PTS: start + timeOf(at+int64(sample.PTSOffset), videoRate),
	}
	if picture.Key {
		picture.Format = &format
	}
	if format.Codec == codec.VP8 {
		return picture, nil
	}
	return picture, chunk.ToAnnexB(picture.Data)
}
