// Package terminal draws what only a person at a terminal should see.
package terminal

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Is reports whether a writer is a terminal.
func Is(writer io.Writer) bool {
	file, ok := writer.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// NewBar is drawn only if the screen is a terminal. A total of -1 makes it a spinner.
func NewBar(screen io.Writer, doing string, total int64, more ...progressbar.Option) *progressbar.ProgressBar {
	visible := Is(screen)
	if !visible {
		screen = io.Discard
	}
	return progressbar.NewOptions64(total, append(more,
		progressbar.OptionSetWriter(screen), progressbar.OptionSetVisibility(visible), progressbar.OptionSetDescription(doing),
		progressbar.OptionFullWidth(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))...)
}
