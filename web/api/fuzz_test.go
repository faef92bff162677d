package api

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzWhatIsParsedIsWrittenAndParsedAlike(f *testing.F) {
	f.Add("name=a+b&deadline=10m&mode=static&min_face=0.02&lookahead=0&attributes=false&trusted_only=true")
	f.Add("from=2030-05-17T14:30:00+01:00&to=2030-05-17T15:30:00.5Z")
	f.Add(" Auto")
	f.Add("12")
	f.Fuzz(func(t *testing.T, text string) {
		if job, err := ParseNewJob(text); err == nil {
			again, err := ParseNewJob(job.Query().Encode())
			require.NoError(t, err)
			require.Equal(t, job, again)
		}
		if r, err := ParseRange("door", text); err == nil {
			again, err := ParseRange("door", r.Query().Encode())
			require.NoError(t, err)
			require.True(t, r.From.Equal(again.From) && r.To.Equal(again.To))
		}
		if size, err := ParseSize(text); err == nil {
			again, err := ParseSize(size.String())
			require.NoError(t, err)
			require.Equal(t, size, again)
		}
	})
}
