// Package rtsp receives cameras over RTSP, by pulling from them or by letting them push.
package rtsp

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const mask = "xxxxx"

var (
	errAddress = errors.New("the camera's address must look like rtsp://host:554/path")

	hostPattern = regexp.MustCompile(`^(\[[\w:.%-]+\]|[\pL\pN_.-]+)(?::(\d{1,5}))?$`)
	// strayPattern finds what a URL cannot hold as it stands. Valid escapes match too, to be left alone.
	strayPattern = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[%# ]`)
	// pathSecretPattern finds logins such as XMEye's /user=admin&password=secret&channel=1.
	pathSecretPattern = regexp.MustCompile(`(?i)(user|usr|login|pass|pwd|key|token|auth|secret).*`)
	// tokenPattern finds a path segment that is itself the secret, as in UniFi's and most relays' addresses.
	tokenPattern = regexp.MustCompile(`[A-Za-z0-9]{16,}|[A-Za-z0-9_-]{24,}`)
)

// PublishURL is where a camera pushes its video.
func PublishURL(hostPort, camera, key string) string {
	address := url.URL{Scheme: "rtsp", Host: hostPort, Path: "/" + camera, RawQuery: url.Values{"key": {key}}.Encode()}
	return address.String()
}

// Redact returns an address with everything masked that could be a secret: its login, a login or
// token in its path, and its query's values. Of a malformed address nothing is shown.
func Redact(address string) string {
	parsed, err := parseAddress(address)
	if err != nil {
		return mask
	}
	redacted := parsed.Scheme + "://"
	if parsed.User != nil {
		redacted += mask + "@"
	}
	redacted += parsed.Host
	if strings.Contains(parsed.Path+parsed.RawQuery, "@") {
		return redacted + "/" + mask // This may be the rest of a password.
	}
	path := tokenPattern.ReplaceAllString(parsed.EscapedPath(), mask)
	redacted += pathSecretPattern.ReplaceAllString(path, "${1}="+mask)
	if parsed.RawQuery != "" {
		name, _, named := strings.Cut(parsed.RawQuery, "=")
		if redacted += "?"; named && !strings.Contains(name, "&") {
			redacted += name + "="
		}
		redacted += mask
	}
	return redacted
}

// parseAddress reads an address as people type it, with a password that may not have been escaped.
func parseAddress(address string) (*url.URL, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	if scheme = strings.ToLower(scheme); scheme != "rtsp" && scheme != "rtsps" {
		return nil, errAddress
	}
	login, rest, found := cutLogin(rest)
	if !found {
		return nil, errAddress
	}
	parsed, err := url.Parse(scheme + "://" + strayPattern.ReplaceAllStringFunc(rest, func(stray string) string {
		if len(stray) > 1 {
			return stray
		}
		return url.PathEscape(stray)
	}))
	if err != nil {
		return nil, errAddress // The parser's own message quotes the address.
	}
	if login != "" {
		username, password, _ := strings.Cut(login, ":")
		parsed.User = url.UserPassword(unescape(username), unescape(password))
	}
	return parsed, nil
}

// cutLogin finds where the host starts. Both a password and a path may hold "@" and "/", so it takes
// the first reading whose host is unmistakable, or else the first whose host is possible.
func cutLogin(address string) (login, rest string, found bool) {
	for start := 0; ; {
		host := address[start:]
		if end := strings.IndexAny(host, "/?"); end >= 0 {
			host = host[:end]
		}
		if match := hostPattern.FindStringSubmatch(host); match != nil && validPort(match[2]) {
			unmistakable := strings.ContainsAny(match[1], ".[") || match[1] == "localhost"
			if unmistakable || !found {
				login, rest, found = address[:max(start-1, 0)], address[start:], true
			}
			if unmistakable {
				return login, rest, true
			}
		}
		next := strings.IndexByte(address[start:], '@')
		if next < 0 {
			return login, rest, found
		}
		start += next + 1
	}
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

// unescape takes text that is not validly escaped, such as "100%", as it stands.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
