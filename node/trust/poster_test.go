package trust

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPostersLinkIsAnInvitation(t *testing.T) {
	link := sample.PosterURL(8080)
	assert.Equal(t, "http://192.168.1.20:8080/join?https=8443#default.SECRET.abcdefghijklmnopqrstuvwxyz", link)

	for _, address := range []string{"192.168.1.20:8443", "[fd00::1]:443"} {
		invitation := sample
		invitation.Address = address
		got, err := ParseInvitation(invitation.PosterURL(80))
		require.NoError(t, err)
		assert.Equal(t, invitation, got)
	}
	for _, port := range []string{"", "x", "70000", "1@elsewhere"} {
		_, err := ParseInvitation(strings.Replace(link, "8443", port, 1))
		assert.ErrorContains(t, err, "not a join link", port)
	}
}
