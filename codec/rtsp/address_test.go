package rtsp

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseAddress(t *testing.T) {
	for address, want := range map[string][3]string{ // password, host, path and query
		"rtsp://cam/live":                          {"", "cam", "/live"},
		" RTSP://admin:plain@10.0.0.9:554/a?b=c\n": {"plain", "10.0.0.9:554", "/a?b=c"},
		"rtsp://admin:p@ss#w:rd?@10.0.0.9/a":       {"p@ss#w:rd?", "10.0.0.9", "/a"},
		"rtsp://admin:p%40ss@cam/a":                {"p@ss", "cam", "/a"},
		"rtsp://admin:100%@cam/a":                  {"100%", "cam", "/a"},
		"rtsp://admin:12/34@cam.local/a":           {"12/34", "cam.local", "/a"},
		"rtsps://admin:a/b@[fe80::1%25eth0]:322/a": {"a/b", "[fe80::1%eth0]:322", "/a"},
		"rtsp://10.0.0.9/user=a&password=p@s.s#1%": {"", "10.0.0.9", "/user=a&password=p@s.s%231%25"},
	} {
		parsed, err := parseAddress(address)
		require.NoError(t, err, address)
		password, _ := parsed.User.Password()
		assert.Equal(t, want, [3]string{password, parsed.Host, parsed.RequestURI()}, address)
	}
	for _, address := range []string{"", "10.0.0.9", "http://cam/", "rtsp://", "rtsp://admin:hunter2", "rtsp://a:hunter2@cam:99999/", "rtsp://a b/"} {
		_, err := Pull(address, "", "")
		assert.Equal(t, errAddress, err, address)
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"rtsp://10.0.0.9:554/Streaming/Channels/101":             "rtsp://10.0.0.9:554/Streaming/Channels/101",
		"rtsp://admin:hun@ter/2@10.0.0.9/live":                   "rtsp://xxxxx@10.0.0.9/live",
		"rtsp://10.0.0.9/user=admin_password=hunter2_channel=1":  "rtsp://10.0.0.9/user=xxxxx",
		"rtsp://10.0.0.9/live?u=admin&p=hunter2":                 "rtsp://10.0.0.9/live?u=xxxxx",
		"rtsp://10.0.0.9/live?hunter2":                           "rtsp://10.0.0.9/live?xxxxx",
		"rtsp://10.0.0.9/p=hun@ter2":                             "rtsp://10.0.0.9/xxxxx",
		"rtsps://10.0.0.9:7441/aB3dE6gH9jK2mN5p":                 "rtsps://10.0.0.9:7441/xxxxx",
		"rtsp://admin:hunter2":                                   "xxxxx",
		PublishURL("10.0.0.9:8554", "door", "0123456789hunter2"): "rtsp://10.0.0.9:8554/door?key=xxxxx",
	} {
		assert.Equal(t, want, Redact(address))
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("p@ss#w:rd/?%")
	f.Fuzz(func(t *testing.T, password string) {
		escaped := url.URL{Scheme: "rtsp", User: url.UserPassword("admin", password), Host: "10.0.0.9", Path: "/live"}
		parsed, err := parseAddress(escaped.String())
		require.NoError(t, err)
		require.Equal(t, &escaped, parsed)
		require.False(t, strings.Contains(Redact("rtsp://admin:hunter"+password+"hunter@10.0.0.9/live"), "hunter"))
	})
}
