package audience

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPlanIsRefusedOrEndsAfterItStarts(f *testing.F) {
	f.Add("2030-03-31T00:30", "2030-03-31 03:00:00")
	f.Add("2030-05-17T09:00:00+02:00", "2030-05-17T09:00")
	f.Fuzz(func(t *testing.T, start, end string) {
		event, err := Event{}.Revised(Plan{Start: start, End: end, TimeZone: "Europe/Lisbon"})
		if err != nil {
			return
		}
		require.True(t, event.End.After(event.Start))
		_, err = json.Marshal(event)
		require.NoError(t, err, "it could not be stored")
	})
}
