package alert

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var (
	noon    = time.Date(2030, 5, 17, 12, 0, 0, 0, time.UTC)
	crowded = Trouble{Kind: api.ZoneOverLimit, Subject: "Stage/Bar", Message: "The bar is full."}
	filling = Trouble{Kind: api.DiskFilling, Message: "The disk is filling."}
)

func TestAlertsDoNotFlap(t *testing.T) {
	unsure := crowded
	unsure.Unsure = true
	when := func(is bool) []Trouble { return map[bool][]Trouble{true: {crowded}}[is] }
	for name, c := range map[string]struct {
		at      func(second int) []Trouble
		changes []int
	}{
		"a blip each minute":   {func(s int) []Trouble { return when(s%60 < 4) }, nil},
		"steady, then over":    {func(s int) []Trouble { return when(s <= 100) }, []int{5, 130}},
		"hovering":             {func(s int) []Trouble { return when(s%4 != 0) }, []int{7}},
		"back within the calm": {func(s int) []Trouble { return when(s%35 < 10) }, []int{5}},
		"never known":          {func(int) []Trouble { return []Trouble{unsure} }, nil},
		"known, then not":      {func(s int) []Trouble { return append(when(s < 10), unsure) }, []int{5}},
	} {
		b, changes := newBoard(nil), []int(nil)
		for second := range 300 {
			for range b.update(noon.Add(time.Duration(second)*time.Second), c.at(second)) {
				changes = append(changes, second)
			}
		}
		assert.Equal(t, c.changes, changes, name)
	}
}

func TestRetriesBackOffAndEndAfterADay(t *testing.T) {
	w, tries := &webhook{Waiting: []api.Alert{{Raised: noon}}}, []int(nil)
	for second := range 25 * 3600 {
		now := noon.Add(time.Duration(second) * time.Second)
		if _, due := w.next(now); due {
			tries = append(tries, second)
			w.sent(now, errors.New("down"))
		}
	}
	assert.Equal(t, []int{0, 1, 3, 7, 15, 31, 63, 123, 183}, tries[:9])
	assert.InDelta(t, 24*3600, tries[len(tries)-1], 60)
	assert.Empty(t, w.Waiting)
}

// receiver answers with each of the statuses in turn, and then with 200.
type receiver struct {
	*httptest.Server
	mu  sync.Mutex
	got []string
}

func newReceiver(t *testing.T, statuses ...int) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var post api.AlertPost
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&post))
		r.mu.Lock()
		defer r.mu.Unlock()
		status := append(statuses, http.StatusOK)[min(len(r.got), len(statuses))]
		r.got = append(r.got, fmt.Sprint(status, " ", post.State, " ", post.Alert.Kind))
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) posts() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func openDesk(t *testing.T, path string) *Desk {
	d, err := Open(path, "laptop")
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return d
}

// pass gives a desk some seconds, each of which waits for its posts.
func pass(d *Desk, from, to int, troubles ...Trouble) {
	for second := from; second < to; second++ {
		d.Update(noon.Add(time.Duration(second)*time.Second), troubles)
		d.work.Wait()
	}
}

func TestPostsComeInOrderThroughFailuresAndARestart(t *testing.T) {
	path, r := filepath.Join(t.TempDir(), "alerts.json"), newReceiver(t, 503, 302, 200, 400)
	d := openDesk(t, path)
	pass(d, 0, 1, filling)
	_, err := d.AddWebhook(r.URL + "/secret")
	require.NoError(t, err)
	pass(d, 1, 3, filling)
	assert.Equal(t, "it answered with HTTP status 302", d.Webhooks()[0].Error)
	d.Close()

	d = openDesk(t, path)
	pass(d, 3, 10, filling, crowded)
	pass(d, 10, 60, crowded)
	assert.Equal(t, []string{
		"503 raised disk_filling", "302 raised disk_filling", "200 raised disk_filling", "400 raised zone_over_limit", "200 cleared disk_filling",
	}, r.posts())
}

func TestAWebhooksSecretIsNeverShown(t *testing.T) {
	hangUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangUp.Close()
	d := openDesk(t, filepath.Join(t.TempDir(), "alerts.json"))
	added, err := d.AddWebhook("http://secret:secret@" + hangUp.Listener.Addr().String() + "/secret?secret")
	require.NoError(t, err)
	tested, err := d.TestWebhook(t.Context(), added.ID)
	require.NoError(t, err)
	assert.Contains(t, tested.Error, "cannot be reached")
	assert.NotContains(t, fmt.Sprint(added, tested, d.Webhooks()), "secret")

	for _, url := range []string{"", "secret", "ftp://secret", "http://"} {
		_, err := d.AddWebhook(url)
		require.ErrorContains(t, err, "starts with https://")
	}
}

func TestAlertsArePostedThoughTheDiskTakesNothing(t *testing.T) {
	dir, r := t.TempDir(), newReceiver(t)
	d := openDesk(t, filepath.Join(dir, "alerts.json"))
	_, err := d.AddWebhook(r.URL)
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(dir))
	pass(d, 0, 5, filling)
	assert.Equal(t, []string{"200 raised disk_filling"}, r.posts())
}

// Each folder of testdata was written by the version of the format that it is named for, and never changes.
func TestEveryVersionOpens(t *testing.T) {
	for v := 1; v <= fileVersion; v++ {
		d := openDesk(t, fmt.Sprintf("testdata/v%d/alerts.json", v))
		require.Len(t, d.Alerts(), 1)
		assert.Equal(t, api.Alert{ID: d.Alerts()[0].ID, Kind: filling.Kind, Message: filling.Message, Raised: noon}, d.Alerts()[0])
		require.Len(t, d.webhooks, 1)
		assert.Equal(t, "https://chat.example/hooks/secret", d.webhooks[0].URL)
		assert.Equal(t, d.Alerts(), d.webhooks[0].Waiting)
	}
	path := filepath.Join(t.TempDir(), "alerts.json")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `{"version":%d}`, fileVersion+1), 0o600))
	_, err := Open(path, "laptop")
	assert.ErrorContains(t, err, "newer Mobile Storm")
}
