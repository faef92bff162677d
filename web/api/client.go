package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	connectTimeout = 10 * time.Second
	replyTimeout   = 30 * time.Second
	maxReplySize   = 64 << 20
)

// Client calls one appliance's API as its operator. A refusal is an *Error.
type Client struct {
	origin string
	token  string
	// transport has no proxy and follows no redirect, so the token goes to origin and nowhere else.
	transport *http.Transport
}

// NewClient prepares calls to server, which is a URL or, for HTTPS, just HOST:PORT.
// It trusts the system's authorities and any in authorityPEM. Plain HTTP is for loopback only.
func NewClient(server, token string, authorityPEM []byte) (*Client, error) {
	origin, err := parseOrigin(server)
	if err != nil {
		return nil, err
	}
	if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the operator token is missing, or is not one line of text")
	}
	roots, err := trustedRoots(authorityPEM)
	if err != nil {
		return nil, err
	}
	return &Client{origin: origin, token: token, transport: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: replyTimeout,
		IdleConnTimeout:       replyTimeout,
	}}, nil
}

// parseOrigin keeps the scheme and host, so any of the appliance's links will do. Errors leave out the rest,
// which may be a secret.
func parseOrigin(server string) (string, error) {
	if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
		server = "https://" + server
	}
	link, err := url.Parse(server)
	if err != nil || link.Hostname() == "" || link.Scheme != "https" && link.Scheme != "http" {
		return "", errors.New("the server's address should look like https://192.168.1.20:8443")
	}
	if link.Scheme == "http" && !isLoopback(link.Hostname()) {
		return "", fmt.Errorf("plain HTTP would show the token to the network; use https:// and the HTTPS port of %s", link.Hostname())
	}
	return (&url.URL{Scheme: link.Scheme, Host: link.Host}).String(), nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func trustedRoots(authorityPEM []byte) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if len(authorityPEM) > 0 && !roots.AppendCertsFromPEM(authorityPEM) {
		return nil, errors.New("the certificate authority's file holds no PEM certificate")
	}
	return roots, nil
}

// call makes a request and decodes its reply.
func call[Reply any](ctx context.Context, c *Client, method string, request any, path ...string) (Reply, error) {
	body, err := c.send(ctx, method, request, path...)
	if err != nil {
		return *new(Reply), err
	}
	return decoded[Reply](c, body)
}

// callOnRange is call for a request whose query is a range.
func callOnRange[Reply any](ctx context.Context, c *Client, method string, r Range, path ...string) (Reply, error) {
	body, err := c.ask(ctx, method, r.Query(), path...)
	if err != nil {
		return *new(Reply), err
	}
	return decoded[Reply](c, body)
}

func decoded[Reply any](c *Client, body io.ReadCloser) (reply Reply, _ error) {
	if err := decode(body, &reply); err != nil {
		return reply, fmt.Errorf("the reply from %s is cut short, or is not Mobile Storm's: %w", c.origin, err)
	}
	return reply, nil
}

func (c *Client) delete(ctx context.Context, path ...string) error {
	body, err := c.send(ctx, http.MethodDelete, nil, path...)
	if err != nil {
		return err
	}
	return body.Close()
}

// send returns the body of a successful reply.
func (c *Client) send(ctx context.Context, method string, payload any, path ...string) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, method, payload, path)
	if err != nil {
		return nil, err
	}
	return c.do(c.transport, request)
}

// ask is send for a request that has a query.
func (c *Client) ask(ctx context.Context, method string, query url.Values, path ...string) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, method, nil, path)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	return c.do(c.transport, request)
}

func (c *Client) do(transport *http.Transport, request *http.Request) (io.ReadCloser, error) {
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", c.origin, err)
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	var refusal Error
	if decode(response.Body, &refusal) != nil || refusal.Message == "" {
		return nil, fmt.Errorf("%s answered with HTTP status %d, and not as Mobile Storm does; check the address and port", c.origin, response.StatusCode)
	}
	return nil, &refusal
}

func (c *Client) newRequest(ctx context.Context, method string, payload any, path []string) (*http.Request, error) {
	// As a step of a path, each of these would name another route.
	if i := slices.IndexFunc(path, func(step string) bool { return step == "" || step == "." || step == ".." }); i >= 0 {
		return nil, Errorf(Invalid, "%q is not a name", path[i])
	}
	target := c.origin + "/api/v1"
	for _, step := range path {
		target += "/" + url.PathEscape(step)
	}
	var body bytes.Buffer
	if payload != nil {
		if err := json.NewEncoder(&body).Encode(payload); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, target, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if payload != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

func decode(body io.ReadCloser, into any) error {
	return errors.Join(json.NewDecoder(io.LimitReader(body, maxReplySize)).Decode(into), body.Close())
}
