package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a spinner for work of unknown length. It is drawn only on a terminal.
type progress struct{ bar *progressbar.ProgressBar }

func startProgress(doing string) progress {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return progress{progressbar.DefaultSilent(-1)}
	}
	return progress{progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(doing),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))}
}

// A terminal that cannot be written to is no reason to stop the work.
func (p progress) end() { _ = p.bar.Finish() }
