package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/app/internal/secretfile"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const fileVersion, maxWebhooks = 1, 10

// file is what outlives a restart, so that no alert is raised twice and no post is lost.
type file struct {
	Version  int         `json:"version"`
	Alerts   []api.Alert `json:"alerts"`
	Webhooks []*webhook  `json:"webhooks"`
}

// Desk keeps an appliance's alerts and webhooks. Alerts never wait for its file, as the disk may be the trouble.
type Desk struct {
	path, appliance string
	ctx             context.Context
	stop            context.CancelFunc
	work            sync.WaitGroup
	saving          sync.Mutex

	mu       sync.Mutex
	board    *board
	webhooks []*webhook
	// now is the time of the last update.
	now time.Time
}

// Open reads the desk's file, if there is one.
func Open(path, appliance string) (*Desk, error) {
	var saved file
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if saved.Version > fileVersion {
		err = errors.New("it was written by a newer Mobile Storm")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("opening the alerts and webhooks, %s: %w", path, err)
	}
	d := &Desk{path: path, appliance: appliance, board: newBoard(saved.Alerts), webhooks: saved.Webhooks}
	d.ctx, d.stop = context.WithCancel(context.Background())
	return d, nil
}

// Close gives up the posts that are under way. They are sent again at the next start.
func (d *Desk) Close() {
	d.stop()
	d.work.Wait()
}

// Update takes all that is wrong now, and sends the posts that are due. It is to be called each second.
func (d *Desk) Update(now time.Time, troubles []Trouble) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now = now
	changed := d.board.update(now, troubles)
	for _, alert := range changed {
		if alert.Cleared.IsZero() {
			slog.Warn("an alert is raised", "kind", alert.Kind, "message", alert.Message)
		} else {
			slog.Info("an alert has cleared", "kind", alert.Kind, "subject", alert.Subject)
		}
	}
	for _, w := range d.webhooks {
		w.Waiting = append(w.Waiting, changed...)
		d.dispatch(w)
	}
	if len(changed) > 0 {
		d.work.Go(d.saveOrLog)
	}
}

func (d *Desk) dispatch(w *webhook) {
	alert, due := w.next(d.now)
	if !due {
		return
	}
	d.work.Go(func() {
		err := send(d.ctx, w.URL, postOf(d.appliance, alert))
		d.mu.Lock()
		if w.sent(d.now, err); d.ctx.Err() == nil && slices.Contains(d.webhooks, w) {
			d.dispatch(w)
		}
		d.mu.Unlock()
		if err == nil || errors.Is(err, errRefused) {
			d.saveOrLog()
		}
	})
}

func (d *Desk) save() error {
	d.saving.Lock()
	defer d.saving.Unlock()
	d.mu.Lock()
	data, err := json.MarshalIndent(file{fileVersion, d.board.alerts, d.webhooks}, "", "  ")
	d.mu.Unlock()
	if err != nil {
		return err
	}
	return secretfile.Save(d.path, append(data, '\n'))
}

func (d *Desk) saveOrLog() {
	if err := d.save(); err != nil {
		slog.Warn("the alerts cannot be saved", "error", err)
	}
}

// Alerts lists the active alerts and the recent ones, the latest first.
func (d *Desk) Alerts() []api.Alert {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.board.alerts)
}

// Webhooks lists where alerts are posted.
func (d *Desk) Webhooks() (all []api.Webhook) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range d.webhooks {
		all = append(all, w.describe())
	}
	return all
}

// AddWebhook has alerts posted to a URL, starting with those that are active.
func (d *Desk) AddWebhook(url string) (api.Webhook, error) {
	added, err := d.add(strings.TrimSpace(url))
	if err != nil {
		return added, err
	}
	if err := d.save(); err != nil {
		_ = d.RemoveWebhook(added.ID) // It can only fail to save, too.
		return api.Webhook{}, err
	}
	return added, nil
}

func (d *Desk) add(url string) (api.Webhook, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch err := checkURL(url); {
	case err != nil:
		return api.Webhook{}, err
	case slices.ContainsFunc(d.webhooks, func(w *webhook) bool { return w.URL == url }):
		return api.Webhook{}, api.Errorf(api.Conflict, "alerts are already posted to that URL")
	case len(d.webhooks) >= maxWebhooks:
		return api.Webhook{}, api.Errorf(api.Conflict, "there may be at most %d webhooks; remove one first", maxWebhooks)
	}
	w := &webhook{ID: newID(), URL: url}
	for _, alert := range slices.Backward(d.board.alerts) {
		if alert.Cleared.IsZero() {
			w.Waiting = append(w.Waiting, alert)
		}
	}
	d.webhooks = append(d.webhooks, w)
	return w.describe(), nil
}

func (d *Desk) find(id string) (*webhook, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.webhooks, func(w *webhook) bool { return w.ID == id }); i >= 0 {
		return d.webhooks[i], nil
	}
	return nil, api.Errorf(api.NotFound, "there is no webhook %q", id)
}

// TestWebhook posts a test, once. The reply's Error says if that failed.
func (d *Desk) TestWebhook(ctx context.Context, id string) (api.Webhook, error) {
	w, err := d.find(id)
	if err != nil {
		return api.Webhook{}, err
	}
	test := api.Alert{ID: newID(), Kind: api.TestAlert, Message: "This is a test of Mobile Storm's alerts.", Raised: time.Now()}
	err = send(ctx, w.URL, postOf(d.appliance, test))
	d.mu.Lock()
	defer d.mu.Unlock()
	w.note(test.Raised, err)
	return w.describe(), nil
}

// RemoveWebhook forgets a webhook, and what it has yet to be sent.
func (d *Desk) RemoveWebhook(id string) error {
	w, err := d.find(id)
	if err != nil {
		return err
	}
	d.mu.Lock()
	d.webhooks = slices.DeleteFunc(d.webhooks, func(other *webhook) bool { return other == w })
	d.mu.Unlock()
	return d.save()
}
