// Package onviftest simulates an ONVIF camera.
package onviftest

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icholy/digest"
	"github.com/stretchr/testify/require"
)

// staleHost is the address that the camera believes it has. It is on loopback, where nothing listens.
const staleHost = "127.0.0.9"

// Camera has a main and a sub stream, and a JPEG one.
type Camera struct {
	Name, Username, Password string
	// Stream is the main stream's RTSP address. The sub stream's has a query too.
	Stream string
	// Digest asks for HTTP Digest in place of a token in the message.
	Digest bool
	// Old has only what ONVIF 1.0 had.
	Old  bool
	Skew time.Duration

	// Refusals counts wrong passwords.
	Refusals atomic.Int32
	port     int
}

// Start serves on a free port of host until the test ends, and returns its host and port.
func (c *Camera) Start(tb testing.TB, host string) string {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	require.NoError(tb, err)
	c.port = listener.Addr().(*net.TCPAddr).Port
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: c}}
	server.Start()
	tb.Cleanup(server.Close)
	return listener.Addr().String()
}

// Match is its answer to a probe.
func (c *Camera) Match() []byte {
	return envelope(`<d:ProbeMatches><d:ProbeMatch><d:Types>dn:NetworkVideoTransmitter tds:Device</d:Types>
		<d:Scopes>onvif://www.onvif.org/type/video_encoder onvif://www.onvif.org/name/%s onvif://www.onvif.org/hardware/SIM-1</d:Scopes>
		<d:XAddrs>%s</d:XAddrs></d:ProbeMatch></d:ProbeMatches>`, html.EscapeString(url.PathEscape(c.Name)), c.service("device_service"))
}

func (c *Camera) service(name string) string {
	return fmt.Sprintf("http://%s:%d/onvif/%s", staleHost, c.port, name)
}

func envelope(format string, args ...any) []byte {
	return fmt.Appendf(nil, xml.Header+`<e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope" xmlns:tt="http://www.onvif.org/ver10/schema"
		xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"><e:Body>`+format+`</e:Body></e:Envelope>`, args...)
}

type request struct {
	Token struct{ Username, Password, Nonce, Created string } `xml:"Header>Security>UsernameToken"`
	Body  struct {
		Call struct {
			XMLName      xml.Name
			ProfileToken string
		} `xml:",any"`
	}
}

func (c *Camera) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message request
	if err := xml.NewDecoder(r.Body).Decode(&message); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	call := message.Body.Call
	if call.XMLName.Local != "GetSystemDateAndTime" && !c.admits(w, r, message) {
		return
	}
	service := map[string]string{
		"/onvif/device_service http://www.onvif.org/ver10/device/wsdl": "device",
		"/onvif/media http://www.onvif.org/ver10/media/wsdl":           "media",
		"/onvif/media2 http://www.onvif.org/ver20/media/wsdl":          "media2",
	}[r.URL.Path+" "+call.XMLName.Space]
	if answer := c.answer(service+" "+call.XMLName.Local, call.ProfileToken); answer != "" {
		_, _ = w.Write(envelope("<%sResponse>%s</%[1]sResponse>", call.XMLName.Local, answer))
	} else {
		fault(w, "ActionNotSupported")
	}
}

func fault(w http.ResponseWriter, code string) {
	w.WriteHeader(http.StatusBadRequest)
	_, _ = w.Write(envelope("<e:Fault><e:Code><e:Value>e:Sender</e:Value><e:Subcode><e:Value>ter:%s</e:Value></e:Subcode></e:Code></e:Fault>", code))
}

func (c *Camera) admits(w http.ResponseWriter, r *http.Request, message request) bool {
	if c.Digest {
		challenge := &digest.Challenge{Realm: "camera", Nonce: "n", QOP: []string{"auth"}}
		if given, err := digest.ParseCredentials(r.Header.Get("Authorization")); err == nil {
			want, _ := digest.Digest(challenge, digest.Options{
				Method: r.Method, URI: r.RequestURI, Username: c.Username, Password: c.Password, Cnonce: given.Cnonce, Count: given.Nc,
			})
			if given.Response == want.Response {
				return true
			}
			c.Refusals.Add(1)
		}
		w.Header().Set("WWW-Authenticate", challenge.String())
		w.WriteHeader(http.StatusUnauthorized)
		return false
	}
	token := message.Token
	nonce, _ := base64.StdEncoding.DecodeString(token.Nonce)
	created, _ := time.Parse(time.RFC3339, token.Created)
	proof := sha1.Sum([]byte(string(nonce) + token.Created + c.Password))
	if token.Username == c.Username && token.Password == base64.StdEncoding.EncodeToString(proof[:]) &&
		time.Now().Add(c.Skew).Sub(created).Abs() < time.Minute {
		return true
	}
	c.Refusals.Add(1)
	fault(w, "NotAuthorized")
	return false
}

func (c *Camera) answer(call, profile string) string {
	// The & is left unescaped, as some cameras leave it.
	stream := c.Stream + map[string]string{"sub": "?channel=1&subtype=1"}[profile]
	switch {
	case call == "device GetSystemDateAndTime":
		return time.Now().Add(c.Skew).UTC().Format("<SystemDateAndTime><tt:UTCDateTime><tt:Time><tt:Hour>15</tt:Hour><tt:Minute>4</tt:Minute>" +
			"<tt:Second>5</tt:Second></tt:Time><tt:Date><tt:Year>2006</tt:Year><tt:Month>1</tt:Month><tt:Day>2</tt:Day></tt:Date>" +
			"</tt:UTCDateTime></SystemDateAndTime>")
	case call == "device GetCapabilities" && c.Old:
		return "<Capabilities><tt:Media><tt:XAddr>" + c.service("media") + "</tt:XAddr></tt:Media></Capabilities>"
	case call == "device GetServices" && !c.Old:
		return "<Service><Namespace>http://www.onvif.org/ver20/media/wsdl</Namespace><XAddr>" + c.service("media2") + "</XAddr></Service>"
	case call == "media GetProfiles":
		return profiles("<tt:VideoEncoderConfiguration>", "</tt:VideoEncoderConfiguration>")
	case call == "media2 GetProfiles":
		return profiles("<Configurations><VideoEncoder>", "</VideoEncoder></Configurations>")
	case call == "media GetStreamUri":
		return "<MediaUri><tt:Uri>" + stream + "</tt:Uri></MediaUri>"
	case call == "media2 GetStreamUri":
		return "<Uri>" + stream + "</Uri>"
	}
	return ""
}

func profiles(open, end string) string {
	var all strings.Builder
	for _, p := range []struct {
		name, encoding string
		width, height  int
	}{{"main", "H264", 1920, 1080}, {"sub", "H265", 640, 360}, {"stills", "JPEG", 640, 360}} {
		fmt.Fprintf(&all, `<Profiles token="%s"><Name>%[1]s stream</Name>%s<tt:Encoding>%s</tt:Encoding>
			<tt:Resolution><tt:Width>%d</tt:Width><tt:Height>%d</tt:Height></tt:Resolution>%s</Profiles>`, p.name, open, p.encoding, p.width, p.height, end)
	}
	return all.String()
}
