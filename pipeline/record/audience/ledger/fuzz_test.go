package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
)

func FuzzAPageThatIsReadIsWrittenAndReadAlike(f *testing.F) {
	f.Add(pack([]audience.Sample{{Slot: 7, Tally: audience.Tally{Peak: 3, Faces: 2.5}}}))
	f.Fuzz(func(t *testing.T, page []byte) {
		written := pack(unpack(nil, 0, page))
		require.Len(t, written, len(page)-len(page)%sampleSize)
		require.Equal(t, written, pack(unpack(nil, 0, written)))
	})
}
