package child

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"
)

const sweepJob = "sweep"

// TempDir makes a temporary folder for children, whose name starts with prefix. It lasts until
// remove is called or this process ends. A process of its own makes it and removes it, so that
// not even SIGKILL leaves it behind. It fails if children are [Unavailable].
func TempDir(prefix string) (path string, remove func(), err error) {
	program, err := executable()
	if err != nil {
		return "", nil, err
	}
	cmd := exec.Command(program, prefix)
	cmd.Env = append(os.Environ(), jobVariable+"="+sweepJob)
	detach(cmd)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	lifeline, inErr := cmd.StdinPipe()
	answer, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot start a child process: %w", err)
	}
	path, err = bufio.NewReader(answer).ReadString(0)
	path = strings.TrimSuffix(path, "\x00")
	remove = func() {
		_ = lifeline.Close()
		if cmd.Wait() != nil && err == nil { // it was killed
			_ = os.RemoveAll(path)
		}
	}
	if err != nil {
		remove()
		return "", nil, fmt.Errorf("cannot make a temporary folder: %s", strings.TrimSpace(complaint.String()))
	}
	return path, remove, nil
}

// sweep makes a folder, names it on standard output, and removes it when standard input ends.
func sweep() error {
	signal.Notify(make(chan os.Signal, 1)) // whatever ends the parent must not end this
	path, err := os.MkdirTemp("", os.Args[len(os.Args)-1])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Print(path, "\x00")
	_, _ = io.Copy(io.Discard, os.Stdin) // any error means the same as the end
	// The children of a parent that was killed may write for a moment longer.
	for range 20 {
		if err = os.RemoveAll(path); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
