package rtc

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func offerOf(t testing.TB, direction webrtc.RTPTransceiverDirection, formats ...webrtc.RTPCodecParameters) string {
	return newPeer(t, webrtc.NetworkTypeUDP4, formats...).add(t, webrtc.RTPCodecTypeVideo, direction).offer(t)
}

func TestBadOffers(t *testing.T) {
	server := serve(t)
	const sends, receives = webrtc.RTPTransceiverDirectionSendonly, webrtc.RTPTransceiverDirectionRecvonly
	for reason, offer := range map[string]string{
		"not valid SDP":       "hello",
		"one video track":     newPeer(t, webrtc.NetworkTypeUDP4).add(t, webrtc.RTPCodecTypeAudio, sends).offer(t),
		"none of H.264":       offerOf(t, sends, vp9),
		"watch with WHEP":     offerOf(t, receives, vp8),
		"with no fingerprint": strings.ReplaceAll(offerOf(t, sends, vp8), "a=fingerprint", "a=x"),
	} {
		_, _, _, err := server.Publish(t.Context(), offer)
		assert.ErrorIs(t, err, ErrBadOffer)
		assert.ErrorContains(t, err, reason)
	}
	_, _, err := server.Watch(t.Context(), offerOf(t, sends, vp8), nothingToView)
	assert.ErrorIs(t, err, ErrBadOffer)
}

func FuzzOffer(f *testing.F) {
	f.Add(offerOf(f, webrtc.RTPTransceiverDirectionSendrecv, baseline, vp8))
	server := serve(f)
	f.Fuzz(func(t *testing.T, offer string) {
		publisher, _, _, publishErr := server.Publish(t.Context(), offer)
		viewer, _, watchErr := server.Watch(t.Context(), offer, nothingToView)
		for id, err := range map[string]error{publisher: publishErr, viewer: watchErr} {
			if server.Hangup(id); err != nil {
				require.ErrorIs(t, err, ErrBadOffer)
			}
		}
	})
}

func TestEachAnswerHasTheAddressesOfTheMoment(t *testing.T) {
	var public []net.IP
	server, err := Listen(Config{Host: "127.0.0.1", PublicIPs: func() []net.IP { return public }})
	require.NoError(t, err)
	defer server.Close()
	addresses := func() (found []string) {
		_, answer, err := server.Watch(t.Context(), offerOf(t, webrtc.RTPTransceiverDirectionRecvonly, vp8), nothingToView)
		require.NoError(t, err)
		for line := range strings.Lines(answer) {
			if fields := strings.Fields(line); strings.HasPrefix(line, "a=candidate") {
				assert.Equal(t, fmt.Sprint(server.Port()), fields[5])
				found = append(found, fields[2]+" "+fields[4])
			}
		}
		return found
	}
	assert.Equal(t, []string{"udp 127.0.0.1", "tcp 127.0.0.1"}, addresses())
	public = []net.IP{net.IPv4(127, 0, 0, 1), net.IPv4(127, 0, 0, 9)}
	assert.Equal(t, []string{"udp 127.0.0.1", "tcp 127.0.0.1", "udp 127.0.0.9", "tcp 127.0.0.9"}, addresses())
}

func TestPortInUse(t *testing.T) {
	_, err := Listen(Config{Host: "127.0.0.1", Port: serve(t).Port()})
	assert.ErrorIs(t, err, syscall.EADDRINUSE)
}
