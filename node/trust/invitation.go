package trust

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// invitationFragment is CLUSTER.TOKEN.FINGERPRINT. Only the cluster may hold dots.
var invitationFragment = regexp.MustCompile(`^(.+)\.([^.]+)\.([^.]+)$`)

// Invitation is all that a node needs to join a cluster.
type Invitation struct {
	// Address is the appliance's host:port.
	Address string
	Cluster string
	Token   string
	// Fingerprint is that of the authority to trust.
	Fingerprint string
}

// NewToken returns 130 random bits as letters and digits.
func NewToken() string {
	return rand.Text()
}

// URL is the join link. Its secret is in the fragment, which browsers send to no server.
func (i Invitation) URL() string {
	link := url.URL{Scheme: "https", Host: i.Address, Path: "/join", Fragment: i.fragment()}
	return link.String()
}

// ParseInvitation reads a join link as someone pasted it. Its errors repeat nothing of the link.
func ParseInvitation(text string) (Invitation, error) {
	// No link holds white space, so any is from a wrapped line.
	text = strings.Join(strings.Fields(text), "")
	link, err := parseLink(strings.TrimFunc(text, isWrapping))
	if err != nil || link.Scheme != "https" || link.Hostname() == "" || strings.TrimSuffix(link.Path, "/") != "/join" {
		return Invitation{}, errors.New(`this is not a join link, which starts with https://ADDRESS/join#; "mobilestorm cluster show" prints one`)
	}
	parts := invitationFragment.FindStringSubmatch(link.Fragment)
	if parts == nil || len(parts[3]) != fingerprintLength {
		return Invitation{}, errors.New("the join link is cut short or damaged after its #; copy all of it, and put it in quotes")
	}
	return Invitation{
		Address:     net.JoinHostPort(link.Hostname(), cmp.Or(link.Port(), "443")),
		Cluster:     parts[1],
		Token:       parts[2],
		Fingerprint: parts[3],
	}, nil
}

// isWrapping reports whether r is something that mail and chat programs put around a link.
func isWrapping(r rune) bool {
	return unicode.In(r, unicode.Quotation_Mark, unicode.Cf) || strings.ContainsRune("<>`", r)
}
