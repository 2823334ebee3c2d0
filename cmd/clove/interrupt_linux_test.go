package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
)

// A process is the command, running on its own. Its standard input is silent, and nobody reads
// its standard output unless the test does.
type process struct {
	*exec.Cmd
	stdout, stderr *bufio.Reader
}

func startClove(t *testing.T, args ...string) process {
	t.Helper()
	// The limit only ends a command that ignores its signal, and would otherwise run for hours.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	ndtest.Check(t, err)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	_, err = cmd.StdinPipe()
	ndtest.Check(t, err)
	stdout, err := cmd.StdoutPipe()
	ndtest.Check(t, err)
	stderr, err := cmd.StderrPipe()
	ndtest.Check(t, err)
	ndtest.Check(t, cmd.Start())
	return process{cmd, bufio.NewReader(stdout), bufio.NewReader(stderr)}
}

// stop sends one signal, and returns how the process ended and what else it said.
func (p process) stop(t *testing.T, signal os.Signal) string {
	t.Helper()
	ndtest.Check(t, p.Process.Signal(signal))
	said, _ := io.ReadAll(p.stderr)
	return fmt.Sprint(p.Wait(), "; ", string(said))
}

func wantInterrupted(t *testing.T, end string) {
	t.Helper()
	if !strings.HasPrefix(end, "exit status 1;") || !strings.HasSuffix(end, "clove: interrupted\n") {
		t.Errorf("the command ended with %q", end)
	}
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func TestOneInterruptEndsACommandThatIsStuck(t *testing.T) {
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("a simulator is stuck in no other way")
	}
	t.Chdir(t.TempDir())
	ndtest.Check(t, unix.Mkfifo("unread.npy", 0o600))
	for name, args := range map[string][]string{
		"in a kernel":                {"sum(sin(arange(1e13, dtype=float32)))"},
		"on a silent pipe":           {"sum(x)", "x=/dev/stdin"},
		"printing to an unread pipe": {"--json", "arange(1e5)"},
		"saving to an unread pipe":   {"-o", "unread.npy", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := startClove(t, append([]string{"eval"}, args...)...)
			_, err := p.stderr.ReadString('\n') // the device's name
			if err == nil && args[0] == "--json" {
				_, err = p.stdout.Peek(1)
			}
			ndtest.Check(t, err)
			if name == "in a kernel" {
				time.Sleep(time.Second) // a build is as good a place to be stuck in
			}
			wantInterrupted(t, p.stop(t, os.Interrupt))
		})
	}
}

func canBeUnnamed(folder string) bool {
	fd, err := unix.Open(folder, unix.O_TMPFILE|unix.O_WRONLY, 0o600)
	return err == nil && unix.Close(fd) == nil
}

func TestNoSignalLeavesATemporaryFile(t *testing.T) {
	// A streamed input that stops half way keeps the output open for as long as the test needs.
	const header = "\x93NUMPY\x01\x00\x76\x00%-117s\n"
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGKILL} {
		t.Run(unix.SignalName(signal), func(t *testing.T) {
			input, folder := filepath.Join(t.TempDir(), "x.npy"), t.TempDir()
			crashes := signal == syscall.SIGABRT || signal == syscall.SIGKILL
			if !canBeUnnamed(folder) && crashes || signal == syscall.SIGHUP && !slices.Contains(stopSignals(), os.Signal(signal)) {
				t.Skip("the signal is ignored, or the file system has no unnamed files")
			}
			ndtest.Check(t, unix.Mkfifo(input, 0o600))
			pipe := cltest.Keep(os.OpenFile(input, os.O_RDWR, 0))(t)
			_, err := fmt.Fprintf(pipe, header, "{'descr': '<f8', 'fortran_order': False, 'shape': (10000000,), }")
			ndtest.Check(t, err)
			output := filepath.Join(folder, "o.npy")
			ndtest.Check(t, os.WriteFile(output, []byte("old"), 0o600))

			p := startClove(t, "eval", "--memory", "4MiB", "-o", output, "x+1", "x="+input)
			waitUntil(t, "the output is being written", func() bool {
				open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))
				for _, fd := range open {
					if path, _ := os.Readlink(fd); filepath.Dir(path) == folder && path != output {
						return true
					}
				}
				return false
			})
			if end := p.stop(t, signal); !crashes {
				wantInterrupted(t, end)
			}
			left, _ := os.ReadDir(folder)
			if data, _ := os.ReadFile(output); len(left) != 1 || string(data) != "old" {
				t.Errorf("the folder has %v, and the output holds %.20q", left, data)
			}
		})
	}
}

func TestNoSignalLeavesTheFolderOfARun(t *testing.T) {
	runOn(t, cltest.DeviceOnce(t))
	t.Chdir(t.TempDir())
	ndtest.Check(t, os.WriteFile("spin.cl", []byte("kernel void spin(volatile global int *x) { while (!*x); }"), 0o600))
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	count := func(pattern string) int {
		found, _ := filepath.Glob(filepath.Join(temporary, pattern))
		return len(found)
	}
	for _, signal := range []syscall.Signal{syscall.SIGQUIT, syscall.SIGKILL} {
		p := startClove(t, "run", "spin.cl", "--global", "1", "x=0")
		waitUntil(t, "the launch is staged", func() bool { return count("clove-run-*/launch") > 0 })
		p.stop(t, signal)
		waitUntil(t, "the folder is gone", func() bool { return count("clove-*") == 0 })
	}
}
