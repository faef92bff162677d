package rtc

import (
	"runtime"
	"sync"
	"weak"

	"github.com/mobilestorm/mobilestorm/codec/internal/rtpvideo"
)

// payloadCache lets all viewers share the RTP payloads of a unit for as long as the unit is in memory.
// A viewer then costs a header and the encryption, and its history for resending holds no copy.
type payloadCache struct{ units sync.Map }

type unitKey struct {
	start weak.Pointer[byte]
	size  int
}

func (c *payloadCache) get(codecName string, unit []byte) [][]byte {
	if len(unit) == 0 {
		return nil
	}
	key := unitKey{weak.Make(&unit[0]), len(unit)}
	payloads, found := c.units.Load(key)
	if !found {
		if payloads, found = c.units.LoadOrStore(key, rtpvideo.Pack(codecName, unit)); !found {
			runtime.AddCleanup(&unit[0], func(key unitKey) { c.units.Delete(key) }, key)
		}
	}
	return payloads.([][]byte)
}
