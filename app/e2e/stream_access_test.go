package e2e

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// awkwardName has three scripts, and what a URL, a log, a header and a metric would each take for syntax.
const awkwardName = `Сцена 入口 مدخل "1"\?#%41&=;`

func keyIn(tb testing.TB, link string) string {
	return parseURL(tb, link).Query().Get("key")
}

// The table of routes in package web has a fake appliance behind it. This one has the real keys and protocols.
func TestEveryStreamAgainstEveryCredential(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	stale := a.addCamera(api.CameraConfig{Name: awkwardName})
	other := a.addCamera(api.CameraConfig{Name: "other"})
	var camera api.Camera
	for _, key := range []api.Key{api.PublishKey, api.ViewerKey} {
		var err error
		camera, err = a.RenewKey(t.Context(), awkwardName, key)
		require.NoError(t, err)
	}
	invitation, err := trust.ParseInvitation(a.cluster().JoinURL)
	require.NoError(t, err)
	secrets := map[string]string{
		"nothing": "", "operator token": a.token, "join token": invitation.Token,
		"publish key": keyIn(t, camera.WHIPURL), "revoked publish key": keyIn(t, stale.WHIPURL), "another's publish key": keyIn(t, other.WHIPURL),
		"viewer key": keyIn(t, camera.WHEPURL), "revoked viewer key": keyIn(t, stale.WHEPURL), "another's viewer key": keyIn(t, other.WHEPURL),
	}
	check := func(stream, allowed string, admits func(secret string) bool) {
		for name, secret := range secrets {
			assert.Equal(t, name == allowed, admits(secret), "%s with %s", stream, name)
		}
	}
	path := url.PathEscape(awkwardName)

	check("WHIP", "publish key", overHTTP(t, a.url+"/whip/"+path, offerOf(t, webrtc.RTPTransceiverDirectionSendonly)))
	for _, login := range []bool{false, true} {
		check("RTSP publishing", "publish key", overRTSP(t, camera.RTSPPublishURL, login, announce))
	}
	publish(t, hall.MP4(t), camera.RTSPPublishURL, "-stream_loop", "-1")
	a.waitForCamera(awkwardName, api.CameraLive)
	for _, login := range []bool{false, true} {
		check("RTSP reading", "viewer key", overRTSP(t, camera.RenderedRTSPURL, login, describe))
	}
	check("WHEP", "viewer key", overHTTP(t, a.url+"/whep/"+path, offerOf(t, webrtc.RTPTransceiverDirectionRecvonly)))
	check("the HTTP stream", "viewer key", overHTTP(t, a.url+"/stream/"+path, ""))
	check("a snapshot", "viewer key", overHTTP(t, a.url+"/snapshot/"+path, ""))
	check("results", "operator token", overHTTP(t, a.url+"/api/v1/cameras/"+path+"/results", ""))
	check("a browser node's link", "join token", overHTTP(t, a.url+"/join/link", linkOffer(t)))
	a.change(awkwardName, api.CameraChange{Record: new(true)})
	recorded := "?" + a.awaitRecording(awkwardName, 1).Query().Encode()
	check("a replay", "operator token", overHTTP(t, a.url+"/api/v1/recordings/"+path+"/stream"+recorded, ""))
	check("an export", "operator token", overHTTP(t, a.url+"/api/v1/recordings/"+path+"/export"+recorded, ""))
	check("a node's link", "join token", func(secret string) bool {
		invitation.Token = cmp.Or(secret, "-")
		node := startNode(t, invitation.URL(), "guest")
		waitFor(t, "the node to join or give up", func() bool { return !node.running() || a.node("guest").ID != "" })
		if !node.running() {
			return false
		}
		node.terminate()
		waitFor(t, "the node to leave", func() bool { return a.node("guest").ID == "" })
		return true
	})

	metrics := requestWith(t, a.url+"/metrics", "", a.token)
	text, err := io.ReadAll(metrics.Body)
	require.NoError(t, err)
	assert.Contains(t, string(text), "camera="+strconv.Quote(awkwardName))
	assert.Contains(t, a.stderr.String(), "camera="+strconv.Quote(awkwardName))
	for name, secret := range secrets {
		assert.True(t, secret == "" || !strings.Contains(a.stderr.String()+string(text), secret), "the %s was logged", name)
	}
}

// requestWith posts an offer, or without one gets.
func requestWith(t *testing.T, link, offer, secret string) *http.Response {
	method := http.MethodGet
	if offer != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, link, strings.NewReader(offer))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/sdp"}}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = reply.Body.Close() })
	return reply
}

func overHTTP(t *testing.T, link, offer string) func(string) bool {
	return func(secret string) bool {
		reply := requestWith(t, link, offer, secret)
		defer reply.Body.Close()
		require.Contains(t, []int{200, 201, 401, 429}, reply.StatusCode, link)
		return reply.StatusCode < 300
	}
}

func offerOf(t *testing.T, direction webrtc.RTPTransceiverDirection) string {
	return offerWith(t, func(peer *webrtc.PeerConnection) error {
		_, err := peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: direction})
		return err
	})
}

func linkOffer(t *testing.T) string {
	return offerWith(t, func(peer *webrtc.PeerConnection) error {
		_, err := peer.CreateDataChannel("link", nil)
		return err
	})
}

// offerWith has no candidates, so nothing is ever sent.
func offerWith(t *testing.T, add func(*webrtc.PeerConnection) error) string {
	peer, err := webrtc.NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	defer func() { _ = peer.Close() }()
	require.NoError(t, add(peer))
	offer, err := peer.CreateOffer(nil)
	require.NoError(t, err)
	return offer.SDP
}

func announce(client *gortsplib.Client, address *base.URL) error {
	video := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{&format.VP8{PayloadTyp: 96}}}
	_, err := client.Announce(address, &description.Session{Medias: []*description.Media{video}})
	return err
}

func describe(client *gortsplib.Client, address *base.URL) error {
	_, _, err := client.Describe(address)
	return err
}

// overRTSP sends the secret in the query, or as a login, for which this client prefers Digest.
func overRTSP(t *testing.T, link string, login bool, ask func(*gortsplib.Client, *base.URL) error) func(string) bool {
	return func(secret string) bool {
		address, err := base.ParseURL(link)
		require.NoError(t, err)
		if address.RawQuery = "key=" + secret; login {
			address.RawQuery, address.User = "", url.UserPassword("anyone", secret)
		}
		client := &gortsplib.Client{Scheme: address.Scheme, Host: address.Host, ReadTimeout: patience}
		require.NoError(t, client.Start())
		defer client.Close()
		if err = ask(client, address); err != nil {
			refusal, _ := errors.AsType[liberrors.ErrClientBadStatusCode](err)
			require.Equal(t, base.StatusUnauthorized, refusal.Code, err)
		}
		return err == nil
	}
}
