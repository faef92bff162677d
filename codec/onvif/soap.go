package onvif

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/icholy/digest"
	"golang.org/x/net/html/charset"
)

const (
	// maxReply holds the profiles of a recorder with a hundred channels.
	maxReply = 4 << 20
	maxLabel = 64
)

// ErrLogin is a camera's refusal of the username or password.
var ErrLogin = errors.New("the camera refused the username or password; some need an ONVIF user, made on their own settings page")

var errNotONVIF = errors.New("the camera's answer is not ONVIF; turn ONVIF on in its settings, or type its RTSP address")

// session calls one device. It signs in both ways that ONVIF Core allows (5.9), since cameras differ:
// by a token in each message, and by HTTP Digest when asked. Neither sends the password itself.
type session struct {
	client             *http.Client
	username, password string
	// skew is how far the camera's clock is ahead. It refuses a token whose time is not its own.
	skew time.Duration
}

func newSession(username, password string) *session {
	// The zero transport uses no proxy.
	transport := &digest.Transport{Username: username, Password: password, Transport: &http.Transport{DisableKeepAlives: true}}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &session{client: &http.Client{Transport: transport, CheckRedirect: stay}, username: username, password: password}
}

// call asks for one operation of a service, and decodes the reply's envelope.
func (s *session) call(ctx context.Context, at *url.URL, service, operation, arguments string, reply any) error {
	var header string
	if s.username != "" && operation != readClock {
		header = s.token()
	}
	message := fmt.Sprintf(`%s<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:tt="http://www.onvif.org/ver10/schema">`+
		`%s<s:Body><%s xmlns="%s">%s</%[3]s></s:Body></s:Envelope>`, xml.Header, header, operation, service, arguments)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, at.String(), strings.NewReader(message))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", fmt.Sprintf(`application/soap+xml; charset=utf-8; action="%s/%s"`, service, operation))
	response, err := s.client.Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("the camera at %s has a certificate that this machine does not trust; type its RTSP address", at.Host)
	} else if err != nil {
		return fmt.Errorf("the camera at %s did not answer; check that it is on and on this network", at.Host)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // What is cut short does not decode.
	switch status := response.StatusCode; {
	case status == http.StatusOK && decode(body, reply) == nil:
		return nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		bytes.Contains(body, []byte("NotAuthorized")), bytes.Contains(body, []byte("FailedAuthentication")):
		return ErrLogin
	default:
		return errNotONVIF
	}
}

// token is the header of the WS-Security UsernameToken Profile, 3.1.
func (s *session) token() string {
	const oasis = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
	nonce, created := rand.Text()[:16], time.Now().Add(s.skew).UTC().Format(time.RFC3339)
	proof := sha1.Sum([]byte(nonce + created + s.password))
	return fmt.Sprintf(`<s:Header><Security xmlns="%[1]swssecurity-secext-1.0.xsd"><UsernameToken><Username>%[2]s</Username>`+
		`<Password Type="%[1]susername-token-profile-1.0#PasswordDigest">%[3]s</Password>`+
		`<Nonce EncodingType="%[1]ssoap-message-security-1.0#Base64Binary">%[4]s</Nonce>`+
		`<Created xmlns="%[1]swssecurity-utility-1.0.xsd">%[5]s</Created></UsernameToken></Security></s:Header>`,
		oasis, escape(s.username), base64.StdEncoding.EncodeToString(proof[:]), base64.StdEncoding.EncodeToString([]byte(nonce)), created)
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A builder cannot fail.
	return escaped.String()
}

// decode is lenient, since cameras leave the & of an address unescaped, and write in their own country's encoding.
func decode(message []byte, value any) error {
	decoder := xml.NewDecoder(bytes.NewReader(message))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	return decoder.Decode(value)
}

// onHost moves an address that a device has named to the host that it was reached at, and drops any login.
// Cameras name addresses that they no longer have, and none may send the operator's password elsewhere.
func onHost(address, host string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.Host == "" {
		return nil, errNotONVIF
	}
	parsed.User, parsed.Host = nil, strings.TrimSuffix(net.JoinHostPort(host, parsed.Port()), ":")
	return parsed, nil
}

// label makes a device's word for something fit for one line.
func label(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	letters := []rune(strings.Join(words, " "))
	return string(letters[:min(len(letters), maxLabel)])
}
