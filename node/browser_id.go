package node

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// BrowserID is the id of the browser node whose WebRTC certificate has this fingerprint. The browser keeps
// the certificate's key, and proves it in each DTLS handshake. The id has the form of a native node's.
func BrowserID(fingerprint [sha256.Size]byte) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(fingerprint[:10]))
}
