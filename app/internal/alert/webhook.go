package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	postVersion = 1
	postTimeout = 10 * time.Second
	// A post is tried again after firstRetry, and then half as often each time, until it is a day old.
	firstRetry, lastRetry, giveUpAfter = time.Second, time.Minute, 24 * time.Hour
	maxWaiting                         = 200
)

// client follows no redirect, which would turn the POST into a GET and pass for a success.
var client = &http.Client{
	Timeout:       postTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// webhook has its posts sent one at a time, so that an alert is never cleared before it is raised.
type webhook struct {
	ID        string      `json:"id"`
	URL       string      `json:"url"`
	Waiting   []api.Alert `json:"waiting"`
	Delivered time.Time   `json:"delivered,omitzero"`

	failure string
	sending bool
	retry   time.Duration
	due     time.Time
}

func checkURL(address string) error {
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return api.Errorf(api.Invalid, "a webhook's URL starts with https:// or http://, and names a host")
	}
	return nil
}

func (w *webhook) describe() api.Webhook {
	described := api.Webhook{ID: w.ID, Waiting: len(w.Waiting), Delivered: w.Delivered, Error: w.failure}
	if parsed, err := url.Parse(w.URL); err == nil {
		described.Origin = parsed.Scheme + "://" + parsed.Host
	}
	return described
}

// next returns the post that is to be sent now, if there is one, and takes it to be under way.
func (w *webhook) next(now time.Time) (api.Alert, bool) {
	if w.sending {
		return api.Alert{}, false
	}
	for len(w.Waiting) > maxWaiting || len(w.Waiting) > 0 && now.Sub(changedAt(w.Waiting[0])) > giveUpAfter {
		w.Waiting = w.Waiting[1:]
	}
	if len(w.Waiting) == 0 || now.Before(w.due) {
		return api.Alert{}, false
	}
	w.sending = true
	return w.Waiting[0], true
}

// sent takes the outcome of the post that next gave.
func (w *webhook) sent(now time.Time, err error) {
	w.sending = false
	w.note(now, err)
	if err == nil || errors.Is(err, errRefused) {
		w.Waiting, w.retry = w.Waiting[1:], 0
		return
	}
	w.retry = min(max(2*w.retry, firstRetry), lastRetry)
	w.due = now.Add(w.retry)
}

func (w *webhook) note(now time.Time, err error) {
	if err != nil {
		w.failure = err.Error()
	} else {
		w.failure, w.Delivered = "", now
	}
}

func changedAt(alert api.Alert) time.Time {
	if alert.Cleared.IsZero() {
		return alert.Raised
	}
	return alert.Cleared
}

// chatSafe keeps a name from becoming a link or a mention where the text is shown.
var chatSafe = strings.NewReplacer("<", "‹", ">", "›")

func postOf(appliance string, alert api.Alert) api.AlertPost {
	post := api.AlertPost{Version: postVersion, State: "raised", Appliance: appliance, Text: alert.Message, Alert: alert}
	if !alert.Cleared.IsZero() {
		post.State, post.Text = "cleared", "Cleared: "+alert.Message
	}
	post.Text = chatSafe.Replace(fmt.Sprintf("[%s] %s", appliance, post.Text))
	return post
}

// errRefused is a failure that the same post would meet again, and that must not hold up the next.
var errRefused = errors.New("it refused the post")

// send returns errors that leave out the URL.
func send(ctx context.Context, address string, post api.AlertPost) error {
	body, err := json.Marshal(post)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	reply, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("it cannot be reached: %w", errors.Unwrap(err))
	}
	_ = reply.Body.Close() // Only the status matters.
	switch status := reply.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w, with HTTP status %d", errRefused, status)
	default:
		return fmt.Errorf("it answered with HTTP status %d", status)
	}
}
