package rtc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"
)

// linkPeer is the far end of a link.
type linkPeer struct {
	*peer
	channel  *webrtc.DataChannel
	offered  string
	messages chan []byte
}

func openLink(t *testing.T, network webrtc.NetworkType) (*Link, linkPeer) {
	far := linkPeer{peer: newPeer(t, network), messages: make(chan []byte, 1000)}
	var err error
	far.channel, err = far.CreateDataChannel("link", nil)
	require.NoError(t, err)
	opened := make(chan struct{})
	far.channel.OnOpen(func() { close(opened) })
	far.channel.OnMessage(func(message webrtc.DataChannelMessage) { far.messages <- message.Data })
	far.offered = far.offer(t)
	answer, open, err := serve(t).Link(t.Context(), far.offered)
	require.NoError(t, err)
	far.connect(t, answer)
	link, err := open()
	require.NoError(t, err)
	await(t, opened)
	return link, far
}

func TestALinkCarriesBytesBothWaysForTheKeyThatWasOffered(t *testing.T) {
	for _, network := range []webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeTCP4} {
		link, far := openLink(t, network)
		require.Contains(t, far.offered, "sha-256 "+strings.ReplaceAll(fmt.Sprintf("% X", link.Fingerprint), " ", ":"))

		require.NoError(t, far.channel.Send([]byte("hello")))
		for _, want := range []string{"he", "llo"} {
			got := make([]byte, len(want))
			_, err := io.ReadFull(link, got)
			require.NoError(t, err)
			require.Equal(t, want, string(got))
		}

		keyframe := bytes.Repeat([]byte("0123456789"), 30_000)
		_, err := link.Write(keyframe)
		require.NoError(t, err)
		var received []byte
		for len(received) < len(keyframe) {
			message := await(t, far.messages)
			require.LessOrEqual(t, len(message), linkChunk)
			received = append(received, message...)
		}
		require.Equal(t, sha256.Sum256(keyframe), sha256.Sum256(received))

		_, err = link.Write([]byte("goodbye"))
		require.NoError(t, err)
		require.NoError(t, link.Close())
		require.Equal(t, "goodbye", string(await(t, far.messages)))
	}
}

func TestALinkEndsWhenItsPeerGoesOrMisbehaves(t *testing.T) {
	for name, act := range map[string]func(linkPeer) error{
		"hangs up":        func(far linkPeer) error { return far.Close() },
		"sends too much":  func(far linkPeer) error { return far.channel.Send(make([]byte, linkChunk+1)) },
		"opens a channel": func(far linkPeer) error { _, err := far.CreateDataChannel("more", nil); return err },
	} {
		t.Run(name, func(t *testing.T) {
			link, far := openLink(t, webrtc.NetworkTypeUDP4)
			require.NoError(t, act(far))
			ended := make(chan error, 1)
			go func() {
				_, err := link.Read(make([]byte, 1))
				ended <- err
			}()
			require.Error(t, await(t, ended))
		})
	}
}

func TestALinkTakesNoTracks(t *testing.T) {
	video := newPeer(t, webrtc.NetworkTypeUDP4, vp8).add(t, webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverDirectionSendonly)
	for _, offer := range []string{video.offer(t), "not SDP", ""} {
		_, _, err := serve(t).Link(t.Context(), offer)
		require.ErrorIs(t, err, ErrBadOffer)
	}
}
