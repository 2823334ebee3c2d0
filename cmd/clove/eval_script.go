package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// maxScript is far more than a formula needs, and stops the reading of a data file or a device.
const maxScript = 16 << 20

// readFormula settles which argument is the formula. With --file, all are variables.
func (c *evalCommand) readFormula() error {
	c.Formula = strings.TrimPrefix(c.Formula, shield)
	if c.File == "" {
		if c.Formula == "" {
			return usagef("give a formula, or a file that has one as -f FILE")
		}
		return nil
	}
	if c.Formula != "" {
		c.Variables = append([]string{c.Formula}, c.Variables...)
	}
	file := os.Stdin
	if c.File != "-" {
		var err error
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, maxScript+1))
	c.Formula = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\uFEFF"))
	switch {
	case strings.Contains(c.Formula, "\x00"):
		err = fmt.Errorf("%s is not text in UTF-8; if it is a script, save it in that encoding", c.File)
	case len(data) > maxScript:
		err = errors.New("a formula's file may have at most 16 MiB")
	}
	return err
}

// looping returns the function that shows the progress of a formula's loops, or nil without a
// terminal. It draws nothing for the first moments, which are all that most formulas take.
func (p *progress) looping(quiet time.Duration) func(done, total int) {
	if p.terminal == nil {
		return nil
	}
	next := time.Now().Add(quiet)
	return func(done, total int) {
		if done == total {
			p.clear()
		} else if now := time.Now(); !now.Before(next) {
			next = now.Add(100 * time.Millisecond)
			p.show(fmt.Sprintf("pass %d", done+1), done, total)
		}
	}
}
