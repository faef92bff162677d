package trust

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sampleLink = "https://192.168.1.20:8443/join#default.SECRET.abcdefghijklmnopqrstuvwxyz"

var sample = Invitation{Address: "192.168.1.20:8443", Cluster: "default", Token: "SECRET", Fingerprint: "abcdefghijklmnopqrstuvwxyz"}

func TestInvitationRoundTrip(t *testing.T) {
	assert.Equal(t, sampleLink, sample.URL())
	awkward := Invitation{Address: "[fd00::1]:443", Cluster: "hall 2.舞台#%", Token: NewToken(), Fingerprint: must(NewAuthority()).Fingerprint()}
	got, err := ParseInvitation(awkward.URL())
	require.NoError(t, err)
	assert.Equal(t, awkward, got)
	assert.Regexp(t, "^[A-Z2-7]{26,}$", awkward.Token)
}

func TestParseInvitationAsPasted(t *testing.T) {
	for _, text := range []string{
		" " + sampleLink + "\r\n", `"` + sampleLink + `"`, "' " + sampleLink + " '", "“" + sampleLink + "”", "<" + sampleLink + ">",
		"\ufeff" + sampleLink, sampleLink[:40] + "\n  " + sampleLink[40:], strings.Replace(sampleLink, "join", "join/", 1),
	} {
		got, err := ParseInvitation(text)
		assert.NoError(t, err, text)
		assert.Equal(t, sample, got, text)
	}
	got, err := ParseInvitation(strings.Replace(sampleLink, ":8443", "", 1))
	require.NoError(t, err)
	assert.Equal(t, "192.168.1.20:443", got.Address)
}

func TestParseInvitationKeepsTheTokenOutOfErrors(t *testing.T) {
	for _, text := range []string{
		"", "SECRET", sampleLink[:30], sampleLink[:len(sampleLink)-1], sampleLink + "%",
		strings.Replace(sampleLink, "https", "http", 1), strings.Replace(sampleLink, "8443", "port", 1),
		strings.Replace(sampleLink, "join", "watch", 1), strings.Replace(sampleLink, "default.", "", 1),
	} {
		_, err := ParseInvitation(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func FuzzParseInvitation(f *testing.F) {
	f.Add(sampleLink)
	f.Fuzz(func(t *testing.T, text string) {
		if invitation, err := ParseInvitation(text); err == nil {
			assert.NotEmpty(t, invitation.Cluster)
			assert.NotEmpty(t, invitation.Token)
			assert.Len(t, invitation.Fingerprint, fingerprintLength)
		}
	})
}
