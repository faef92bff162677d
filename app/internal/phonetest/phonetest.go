// Package phonetest follows a phone along the way that guests will take, and says what is likely to have stopped it.
package phonetest

import (
	"context"
	"crypto/rand"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	lifetime = time.Hour
	maxTests = 16
	// maxUnfitBytes is ample for the page's longest reason.
	maxUnfitBytes = 500
)

var errUnknown = api.Errorf(api.NotFound, "this test has ended; start another from the dashboard")

// Prober tries WebRTC with a phone, as [rtc.Server] does.
type Prober interface {
	Probe(ctx context.Context, offer string, connected func(protocol string)) (session, answer string, err error)
	Hangup(session string) bool
}

// Tests holds the recent tests. Its zero value is ready for use.
type Tests struct {
	mu     sync.Mutex
	recent []*test
}

type test struct {
	id      string
	expires time.Time
	// visit is the latest phone's progress. An earlier phone's late news goes to a visit that nobody reads.
	visit *api.PhoneTest
	// session is the one WebRTC session that a test may hold.
	session string
}

// Start makes a test, and ends the oldest if there are many.
func (t *Tests) Start() api.PhoneTest {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := rand.Text()
	made := &test{id: id, expires: time.Now().Add(lifetime), visit: &api.PhoneTest{ID: id, Stage: api.PhoneAwaited}}
	t.recent = append(t.recent[max(0, len(t.recent)+1-maxTests):], made)
	return *made.visit
}

// Get returns a test's progress.
func (t *Tests) Get(id string) (progress api.PhoneTest, err error) {
	err = t.with(id, func(found *test) { progress = *found.visit })
	return progress, err
}

// Arrived starts a test over, with a phone that has the plain page.
func (t *Tests) Arrived(id string, from netip.Addr) {
	// The plain page is the same for a test that has ended. The next page says so.
	_ = t.with(id, func(found *test) {
		found.visit = &api.PhoneTest{ID: id, Stage: api.PhoneArrived, Address: from.String()}
	})
}

// Reported starts a test over, with a phone that has the secure page, and answers its offer.
func (t *Tests) Reported(ctx context.Context, prober Prober, id string, from netip.Addr, report api.PhoneReport) (string, error) {
	if len(report.Unfit) > maxUnfitBytes {
		return "", api.Errorf(api.Invalid, `"unfit" may have at most %d bytes`, maxUnfitBytes)
	}
	visit := &api.PhoneTest{ID: id, Stage: api.PhoneSecure, Address: from.String(), Unfit: report.Unfit}
	if err := t.with(id, func(found *test) { found.visit = visit }); err != nil || report.Offer == "" {
		return "", err
	}
	session, answer, err := prober.Probe(ctx, report.Offer, func(protocol string) {
		t.mu.Lock()
		defer t.mu.Unlock()
		visit.Stage, visit.Protocol = api.PhoneConnected, protocol
	})
	if err != nil {
		return "", err
	}
	spare := session
	err = t.with(id, func(found *test) { spare, found.session = found.session, session })
	prober.Hangup(spare)
	return answer, err
}

func (t *Tests) with(id string, use func(*test)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.recent, func(candidate *test) bool { return candidate.id == id })
	if i < 0 || time.Now().After(t.recent[i].expires) {
		return errUnknown
	}
	use(t.recent[i])
	return nil
}
