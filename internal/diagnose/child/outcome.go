package child

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"
)

// A Failure is the error that a job returned. Only its text crosses between processes.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// A Hang is a job that was given up for passing a time limit.
type Hang struct{ Limit time.Duration }

func (h *Hang) Error() string { return fmt.Sprintf("did not finish within %v", h.Limit) }

// A Crash is a child that died before its job returned.
type Crash struct {
	// Signal is a name such as "SIGSEGV", or on Windows an exception code such as
	// "0xc0000005". It is empty if the process exited, or Go gave up for another reason.
	Signal string
	// Reason says in a few words what happened, such as "segmentation violation".
	Reason string
	// Dump is the start of what Go's runtime printed. It is for debugging, not for users.
	Dump string
}

func (c *Crash) Error() string {
	if c.Signal == "" {
		return "crashed: " + c.Reason
	}
	return fmt.Sprintf("crashed with %s (%s)", c.Signal, c.Reason)
}

var (
	// dumpStart matches the first line of each kind of crash dump.
	dumpStart = regexp.MustCompile(`SIG[A-Z]{3,4}: [a-z]|Exception 0x[0-9a-f]{8} |unexpected fault address 0x|` +
		`^(panic: |fatal error: |fatal: |runtime: |signal \d+ received )`)
	dumpSignal    = regexp.MustCompile(`(SIG[A-Z]{3,4}): ([a-z -]*[a-z])(?: code=|\n)`)
	dumpException = regexp.MustCompile(`(?:Exception|\[signal) (0x[0-9a-f]{8}) `)
)

func newCrash(state *os.ProcessState, dump string) *Crash {
	c := &Crash{Dump: dump, Reason: state.String()}
	if m := dumpSignal.FindStringSubmatch(dump); m != nil {
		c.Signal, c.Reason = m[1], m[2]
	} else if m := dumpException.FindStringSubmatch(dump); m != nil {
		c.Signal, c.Reason = m[1], "unhandled exception"
	} else if name, reason := fatalSignal(state); name != "" {
		c.Signal, c.Reason = name, reason
	} else if dump != "" {
		c.Reason, _, _ = strings.Cut(dump, "\n")
	}
	return c
}

// maxHeld bounds the bytes that a dumpFilter keeps.
const maxHeld = 64 << 10

// dumpFilter passes on whole lines, until one looks like the start of a crash dump.
type dumpFilter struct {
	to     io.Writer // never fails
	held   []byte
	inDump bool
}

func (f *dumpFilter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if f.inDump {
			f.held = append(f.held, line[:min(len(line), max(maxHeld-len(f.held), 0))]...)
			continue
		}
		f.held = append(f.held, line...)
		if !bytes.HasSuffix(line, []byte("\n")) && len(f.held) < maxHeld {
			continue
		}
		end := len(f.held)
		if at := dumpStart.FindIndex(f.held); at != nil {
			end, f.inDump = at[0], true
		}
		_, _ = f.to.Write(f.held[:end])
		f.held = f.held[end:]
	}
	return len(p), nil
}

// finish returns the dump. In a child that lived, what looked like one was other output.
func (f *dumpFilter) finish(lived bool) string {
	if f.inDump && !lived {
		return string(f.held)
	}
	_, _ = f.to.Write(f.held)
	return ""
}
