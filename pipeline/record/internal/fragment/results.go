package fragment

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// A box of results is a "uuid" box with this name, then one byte of version, then gzipped JSON lines.
// Their times are from the start of the file.
const (
	resultsName    = "mobilestorm.face"
	resultsVersion = 1
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return compressor
}}

func appendResults(out []byte, entries []Entry, start time.Duration) []byte {
	if !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Result != nil }) {
		return out
	}
	return box(out, "uuid", func(out []byte) []byte {
		buffer := bytes.NewBuffer(append(append(out, resultsName...), resultsVersion))
		compressor := compressors.Get().(*gzip.Writer)
		defer compressors.Put(compressor)
		compressor.Reset(buffer)
		for _, entry := range entries {
			if entry.Result != nil {
				stored := *entry.Result
				stored.Time, stored.LatencyMS = (stored.PTS - start).Seconds(), 0
				_, _ = compressor.Write(stored.Line()) // A buffer takes anything.
			}
		}
		_ = compressor.Close()
		return buffer.Bytes()
	})
}

func readResults(body []byte, start time.Duration) (entries []Entry, err error) {
	body, ours := bytes.CutPrefix(body, []byte(resultsName))
	if !ours || len(body) == 0 {
		return nil, nil
	}
	if body[0] > resultsVersion {
		return nil, fmt.Errorf("its results have version %d, which needs a newer Mobile Storm", body[0])
	}
	lines, err := gzip.NewReader(bytes.NewReader(body[1:]))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(io.LimitReader(lines, maxBox)); ; {
		var result video.Result
		if err := decoder.Decode(&result); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		result.PTS = start + time.Duration(result.Time*float64(time.Second)).Round(Grain)
		entries = append(entries, Entry{Result: &result})
	}
}
