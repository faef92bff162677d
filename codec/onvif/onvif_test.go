package onvif

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/onvif/onviftest"
)

// Discover sends to a whole network, so its test is in app/e2e, inside a namespace.

func TestStreams(t *testing.T) {
	for name, camera := range map[string]*onviftest.Camera{
		"a token in the message": {},
		"HTTP Digest":            {Digest: true},
		"ONVIF 1.0":              {Old: true},
		"a clock years behind":   {Skew: -20 * 365 * 24 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			camera.Username, camera.Password, camera.Stream = "a&b", "p@ss<#1>", "rtsp://admin:secret@127.0.0.9:8554/live"
			address := camera.Start(t, "127.0.0.1")

			streams, err := Streams(t.Context(), address, camera.Username, camera.Password)
			require.NoError(t, err)
			assert.Equal(t, []Stream{
				{"main stream", "rtsp://127.0.0.1:8554/live", codec.H264, 1920, 1080},
				{"sub stream", "rtsp://127.0.0.1:8554/live?channel=1&subtype=1", codec.H265, 640, 360},
			}, streams)

			_, err = Streams(t.Context(), address, camera.Username, "wrong")
			require.ErrorIs(t, err, ErrLogin)
			assert.EqualValues(t, 1, camera.Refusals.Load(), "cameras lock out after a few")
		})
	}
}

func TestStreamsSaysWhatIsWrong(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for address, want := range map[string]string{
		redirecting.URL: "not ONVIF", gone.URL: "did not answer", "": "looks like", "rtsp://127.0.0.1/live": "looks like",
	} {
		_, err := Streams(t.Context(), address, "admin", "secret")
		assert.ErrorContains(t, err, want, address)
	}
}

var sender = netip.MustParseAddr("192.0.2.7")

func TestAMatchNamesItsSender(t *testing.T) {
	device, ok := parseMatch((&onviftest.Camera{Name: "入口\n<b> & co"}).Match(), sender)
	require.True(t, ok)
	assert.Equal(t, Device{"http://192.0.2.7:0/onvif/device_service", "入口 <b> & co", "SIM-1", sender}, device)

	_, ok = parseMatch([]byte(`<Envelope><Body><ProbeMatches><ProbeMatch><Types>wprt:PrintDeviceType</Types>
		<XAddrs>http://192.0.2.7/wsd</XAddrs></ProbeMatch></ProbeMatches></Body></Envelope>`), sender)
	assert.False(t, ok, "a printer")
}

func FuzzMatch(f *testing.F) {
	f.Add((&onviftest.Camera{Name: "door"}).Match())
	f.Fuzz(func(t *testing.T, message []byte) {
		if device, ok := parseMatch(message, sender); ok {
			address, err := url.Parse(device.Address)
			require.NoError(t, err)
			require.Equal(t, sender.String(), address.Hostname())
		}
	})
}

func FuzzAnAddressStaysOnItsHostAndHasNoLogin(f *testing.F) {
	f.Add(" rtsp://admin:secret@[fe80::1]:554/stream?a=1&b")
	f.Add("192.168.1.64:8080/")
	f.Fuzz(func(t *testing.T, address string) {
		if typed, err := parseAddress(address); err == nil {
			require.Nil(t, typed.User)
		}
		if moved, err := onHost(address, "192.0.2.7", "rtsp", "http"); err == nil {
			again, err := url.Parse(moved.String())
			require.NoError(t, err)
			require.Equal(t, "192.0.2.7", again.Hostname())
			require.Nil(t, again.User)
		}
	})
}
