package health

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Android hides its power supplies from apps, so the Termux:API app is asked.
var phone = &termux{command: "termux-battery-status", interval: 30 * time.Second, patience: 10 * time.Second}

// termux asks in the background: an answer takes about a second, and never comes if the app is missing.
type termux struct {
	command            string
	interval, patience time.Duration

	mu      sync.Mutex
	asked   time.Time
	latest  *battery
	failing bool
}

// read returns the latest answer, at once.
func (t *termux) read() *battery {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.asked) >= t.interval {
		t.asked = time.Now()
		go t.refresh()
	}
	return t.latest
}

func (t *termux) refresh() {
	answer, err := t.ask()
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.latest = answer
	} else if !t.failing {
		slog.Warn("cannot read the battery; install the Termux:API app and the termux-api package", "cause", err)
	}
	t.failing = err != nil
}

func (t *termux) ask() (*battery, error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.patience)
	defer cancel()
	command := exec.CommandContext(ctx, t.command)
	// It is a script, and what hangs is its child.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return nil, err
	}
	var status struct {
		Percentage      *float64
		Plugged, Status string
		Temperature     float64
	}
	if json.Unmarshal(output, &status) != nil || status.Percentage == nil {
		return nil, fmt.Errorf("%s gave no percentage", t.command)
	}
	pluggedIn := strings.HasPrefix(status.Plugged, "PLUGGED") && status.Status != "DISCHARGING"
	return &battery{percent: *status.Percentage, pluggedIn: pluggedIn, temperature: status.Temperature}, nil
}
