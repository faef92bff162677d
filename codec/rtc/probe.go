package rtc

import (
	"context"
	"errors"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/webrtc/v4"
)

// probeLinger gives the peer time to see that it has connected.
const probeLinger = 5 * time.Second

var errProbed = errors.New("the test is over")

// Probe answers an offer only to learn whether its peer can connect. If it does, connected is told
// the protocol, "udp" or "tcp". The session carries nothing, and ends by itself.
func (s *Server) Probe(ctx context.Context, offerText string, connected func(protocol string)) (id, answer string, err error) {
	session, err := newSession(s.network.settings, nil, func(*webrtc.MediaEngine, *interceptor.Registry) error { return nil })
	if err != nil {
		return "", "", err
	}
	answer, err = s.accept(ctx, session, offer{text: offerText}, func() {
		defer session.end(errProbed)
		if pair, err := session.peer.SCTP().Transport().ICETransport().GetSelectedCandidatePair(); err == nil && pair != nil {
			connected(pair.Local.Protocol.String())
		}
		select {
		case <-time.After(probeLinger):
		case <-session.ctx.Done():
		}
	})
	return session.id, answer, err
}
