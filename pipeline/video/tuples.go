package video

import (
	"errors"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

// attempt is one try at one GOP. Its results depend on the GOP's bytes, on this, and on nothing else.
type attempt struct {
	GOP      uint64
	Number   int
	Settings facedetect.Settings
}

// unitTuple goes from the GOPDistributor to a Decoder.
type unitTuple struct {
	_ struct{} `cbor:",toarray"`
	// Attempt is set on the GOP's first unit.
	Attempt *attempt
	Unit    codec.AccessUnit
}

// frameTuple goes from a Decoder to the FaceDetector beside it. It has no bytes, so it cannot cross a link.
type frameTuple struct {
	*codec.Frame
	attempt *attempt
}

// findingsTuple goes from a FaceDetector to the Collector, for each frame.
type findingsTuple struct {
	_       struct{} `cbor:",toarray"`
	GOP     uint64
	Attempt int
	Result  facedetect.Result
}

// The notes go from the GOPDistributor to the Collector.
type (
	// arrivalNote announces a live frame, which must come out whether or not it is analysed.
	arrivalNote struct {
		gop      uint64
		pts, dts time.Duration
		at       time.Time
	}
	// abandonNote says that a GOP will get no more results, though more of its frames may arrive.
	abandonNote struct{ gop uint64 }
	// settleNote is the last word on a GOP.
	settleNote struct {
		gop      uint64
		attempts int
	}
)

var errNoAttempt = errors.New("a GOP began without its format and settings")

// These have the fields without the methods, which cbor would otherwise call back.
type (
	unitFields     unitTuple
	findingsFields findingsTuple
)

func (t *unitTuple) Size() int                      { return len(t.Unit.Data) }
func (t *unitTuple) MarshalBinary() ([]byte, error) { return cbor.Marshal((*unitFields)(t)) }
func (t *unitTuple) UnmarshalBinary(b []byte) error { return cbor.Unmarshal(b, (*unitFields)(t)) }

func (t *findingsTuple) MarshalBinary() ([]byte, error) { return cbor.Marshal((*findingsFields)(t)) }
func (t *findingsTuple) UnmarshalBinary(b []byte) error {
	return cbor.Unmarshal(b, (*findingsFields)(t))
}
