package trust

import (
	"net"
	"net/url"
	"strconv"
)

// httpsPortKey is the query key by which a poster's link tells a native node where to dial.
const httpsPortKey = "https"

// PosterURL is the join link by way of the appliance's plain HTTP port, whose page prepares a guest for the
// certificate warning. The secret is still in the fragment, so it does not cross the network unencrypted.
func (i Invitation) PosterURL(httpPort int) string {
	link := url.URL{Host: i.Address}
	link.Scheme, link.Path, link.Fragment = "http", "/join", i.fragment()
	link.RawQuery = url.Values{httpsPortKey: {link.Port()}}.Encode()
	link.Host = net.JoinHostPort(link.Hostname(), strconv.Itoa(httpPort))
	return link.String()
}

func (i Invitation) fragment() string { return i.Cluster + "." + i.Token + "." + i.Fingerprint }

// parseLink reads a URL, and turns a poster's link into the join link that it leads to.
func parseLink(text string) (*url.URL, error) {
	link, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	port := link.Query().Get(httpsPortKey)
	if _, err := strconv.ParseUint(port, 10, 16); err == nil && link.Scheme == "http" {
		link.Scheme, link.Host = "https", net.JoinHostPort(link.Hostname(), port)
	}
	return link, nil
}
