package appliance

import (
	"io"
	"log/slog"
	"os/exec"
	"runtime"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// awake keeps the machine from going to sleep by itself. The system's own command does that for as long as
// another runs, and cat runs until its input closes, which it also does if this process is killed.
type awake struct {
	wanted  bool
	release io.Closer
}

func (w *awake) set(wanted bool) {
	if wanted == w.wanted {
		return
	}
	if w.wanted = wanted; !wanted {
		_ = w.release.Close() // The command may never have started.
		return
	}
	command := exec.Command("systemd-inhibit", "--what=idle:sleep", "--who=Mobile Storm", "--why=A camera is live", "cat")
	if runtime.GOOS == "darwin" {
		command = exec.Command("caffeinate", "-i", "cat")
	}
	input, err := command.StdinPipe()
	if w.release, w.wanted = input, err == nil; err == nil {
		go func() {
			if err := command.Run(); err != nil {
				slog.Info("this machine cannot be kept awake; turn its sleep off by hand", "cause", err)
			}
		}()
	}
}

func (a *Appliance) anyCameraLive() bool {
	for _, running := range a.cameras.all() {
		if running.status().State == api.CameraLive {
			return true
		}
	}
	return false
}
