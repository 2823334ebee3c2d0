package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/remotetest"
)

// served is a running "clove serve". A hang in these tests is caught by the timeout of their process.
type served struct {
	*exec.Cmd
	pocld  int
	script string
	stderr io.Reader
}

func startServing(t *testing.T, args ...string) served {
	t.Helper()
	s := served{Cmd: exec.CommandContext(t.Context(), os.Args[0], append([]string{"serve", "--pocld", remotetest.Pocld(t)}, args...)...)}
	s.Env = append(os.Environ(), asCommand+"=1", "POCL_DEVICES=cpu")
	stdout, err := s.StdoutPipe()
	ndtest.Check(t, err)
	stderr, err := s.StderrPipe()
	ndtest.Check(t, err)
	ndtest.Check(t, s.Start())
	t.Cleanup(func() { _ = s.Wait() }) // the context kills it
	messages := bufio.NewReader(stderr)
	first, _ := messages.ReadString('\n')
	if _, err := fmt.Sscanf(first, "pocld (process %d)", &s.pocld); err != nil {
		t.Fatalf("the command says %q", first)
	}
	for lines := bufio.NewScanner(stdout); !strings.Contains(s.script, "PARAMETERS") && lines.Scan(); {
		s.script += lines.Text() + "\n"
	}
	s.stderr = messages
	return s
}

// listening returns the address of each TCP socket that listens in the test's network.
func listening(t *testing.T) (addresses []string) {
	t.Helper()
	for _, name := range []string{"tcp", "tcp6"} {
		table, err := os.ReadFile("/proc/self/net/" + name)
		if !os.IsNotExist(err) {
			ndtest.Check(t, err)
		}
		for _, match := range regexp.MustCompile(`(\w+:\w+) 0+:0000 0A`).FindAllStringSubmatch(string(table), -1) {
			addresses = append(addresses, match[1])
		}
	}
	slices.Sort(addresses)
	return addresses
}

func TestRemoteServeListensOnlyOnLoopbackAndItsSettingsWork(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	first := startServing(t, "--peer", "21010")
	if got, want := listening(t), []string{"0100007F:5208", "0100007F:5209", "0100007F:520A"}; !slices.Equal(got, want) {
		t.Errorf("got listeners at %q, want 127.0.0.1:21000 to 21002", got)
	}
	devices, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/route", first.pocld))
	if ndtest.Check(t, err); strings.Count(string(devices), "\n") > 1 {
		t.Errorf("pocld has routes:\n%s", devices)
	}
	startServing(t, "--port", "21010")

	// The servers are in the client's network, so they need no tunnel.
	_, settings, _ := strings.Cut(first.script, "vendors\"\n")
	client := exec.CommandContext(t.Context(), "sh", "-ec", settings+`"$0" eval --device 127.0.0.1:21010 'sum(arange(100))'`, os.Args[0])
	client.Env = append(os.Environ(), asCommand+"=1")
	if out, err := client.CombinedOutput(); err != nil || !strings.Contains(string(out), "4950\n") {
		t.Errorf("with the settings\n%sthe client gives %v:\n%s", settings, err, out)
	}
}

func TestRemoteServeAndPocldEndTogether(t *testing.T) {
	for name, test := range map[string]struct {
		victim func(s served, keeper int) int
		signal syscall.Signal
		says   string
	}{
		"interrupted":   {func(s served, _ int) int { return s.Process.Pid }, syscall.SIGINT, "interrupted"},
		"killed":        {func(s served, _ int) int { return s.Process.Pid }, syscall.SIGKILL, ""},
		"keeper killed": {func(_ served, keeper int) int { return keeper }, syscall.SIGKILL, "keeps pocld has ended: signal: killed"},
		"pocld killed":  {func(s served, _ int) int { return s.pocld }, syscall.SIGKILL, "pocld has ended (signal: killed)"},
	} {
		t.Run(name, func(t *testing.T) {
			if !remotetest.Isolate(t) {
				return
			}
			s := startServing(t)
			status := func() (state string, parent int) {
				text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.pocld))
				_, fields, _ := strings.Cut(string(text), ") ")
				_, _ = fmt.Sscan(fields, &state, &parent) // a process that is gone has none
				return state, parent
			}
			_, keeper := status()
			if keeper <= 1 {
				t.Fatalf("pocld's parent is %d", keeper)
			}
			ndtest.Check(t, syscall.Kill(test.victim(s, keeper), test.signal))
			said, _ := io.ReadAll(s.stderr)
			if err := s.Wait(); err == nil || !strings.Contains(string(said), test.says) {
				t.Errorf("the command ends with %v and %q, want %q", err, said, test.says)
			}
			for state, _ := status(); state != "" && state != "Z" || len(listening(t)) > 0; state, _ = status() {
				time.Sleep(time.Millisecond)
			}
		})
	}
}

func TestRemoteServeRefusesRatherThanRunUnconfined(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	pocld := filepath.Join(t.TempDir(), "pocld")
	ndtest.Check(t, os.WriteFile(pocld, []byte("#!/bin/sh\necho stand-in has run; exit 3\n"), 0o755))
	refuses := func(want string, runs bool) {
		t.Helper()
		got := clove("serve", "--pocld", pocld)
		if got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "stand-in has run") != runs {
			t.Errorf("got %+v, want %q", got, want)
		}
		if open := listening(t); slices.Contains(open, "0100007F:5208") {
			t.Errorf("%q still listen", open)
		}
	}
	refuses("(exit status 3) before it listened", true)

	taken, err := net.Listen("tcp", "127.0.0.1:21002")
	ndtest.Check(t, err)
	refuses("choose another first port", false)
	ndtest.Check(t, taken.Close())

	// This limit belongs to the user namespace that the test has to itself.
	if err := os.WriteFile("/proc/sys/user/max_net_namespaces", []byte("0"), 0); err != nil {
		t.Skipf("cannot forbid namespaces: %v", err)
	}
	refuses("pocld was not started", false)
}
