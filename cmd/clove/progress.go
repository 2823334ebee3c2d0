package main

import (
	"fmt"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress draws a bar, if it has a terminal.
type progress struct {
	terminal io.Writer
	options  []progressbar.Option
	bar      *progressbar.ProgressBar
}

func newProgress(w io.Writer, options ...progressbar.Option) *progress {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progress{terminal: w, options: options}
	}
	return &progress{}
}

// show draws the bar, or erases it when all is done.
func (p *progress) show(what string, done, total int) {
	if done == total {
		p.clear()
	}
	if done == total || p.terminal == nil {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total, append(p.options, progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetDescription(what),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())...)
	}
	// A bar that cannot be drawn is no reason to stop.
	_ = p.bar.Set(done)
	p.bar.Describe(what)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		// On Windows the bar only returns the cursor, and leaves its text.
		fmt.Fprintf(p.terminal, "\r%*s\r", utf8.RuneCountInString(p.bar.String()), "")
		p.bar = nil
	}
}
