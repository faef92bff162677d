package appliance

import (
	"context"
	"io"
	"net/netip"
	"sync"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// A browser waits in the lobby from its offer until the hub has decided on it. One that finds it full tries again.
const (
	lobbySize       = 64
	lobbyPerAddress = 8
)

// Link answers a browser node's offer, and gives its data channel to the hub.
func (a *Appliance) Link(ctx context.Context, request web.LinkRequest) (answer string, err error) {
	// This keeps strangers from opening connections. The hub then checks the token against the node's key.
	if !a.view().KnowsToken(request.Token) {
		return "", api.Errorf(api.Unauthorized, "%v", nimbus.ErrWrongToken)
	}
	leave, err := a.lobby.enter(request.From)
	if err != nil {
		return "", err
	}
	if request.Appliance != "" {
		defer leave()
		return a.passOn(ctx, request)
	}
	answer, open, err := a.rtc.Link(ctx, request.Offer)
	if err != nil {
		leave()
		return "", explainOffer(err)
	}
	go func() {
		defer leave()
		if link, err := open(); err == nil {
			a.hub.Serve(awaitingVerdict{link, leave}, node.BrowserID(link.Fingerprint))
		}
	}()
	return answer, nil
}

// awaitingVerdict notices the hub's first message, which is a welcome or a refusal.
type awaitingVerdict struct {
	io.ReadWriteCloser
	decided func()
}

func (v awaitingVerdict) Write(p []byte) (int, error) {
	v.decided()
	return v.ReadWriteCloser.Write(p)
}

// lobby limits the connections of browsers that have yet to be admitted.
type lobby struct {
	mu      sync.Mutex
	total   int
	waiting map[netip.Addr]int
}

// enter takes a place. leave may be called any number of times.
func (l *lobby) enter(from netip.Addr) (leave func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total >= lobbySize || l.waiting[from] >= lobbyPerAddress {
		return nil, api.Errorf(api.Unavailable, "many devices are joining at once; try again in a moment")
	}
	if l.waiting == nil {
		l.waiting = map[netip.Addr]int{}
	}
	l.total++
	l.waiting[from]++
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.total--
		if l.waiting[from]--; l.waiting[from] == 0 {
			delete(l.waiting, from)
		}
	}), nil
}
