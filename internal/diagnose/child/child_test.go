//go:build unix

package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var testJob = NewJob("test", func(ctx context.Context, act string, send func(int)) error {
	send(os.Getpid())
	switch act {
	case "talk":
		for i := range 3 {
			fmt.Printf("out %d\n", i)
			send(i)
		}
		fmt.Fprint(os.Stderr, "fatal error: only a compiler's\n", os.Getenv("EXTRA"), os.Getenv(jobVariable))
	case "fail":
		return errors.New("no such thing")
	case "abort":
		fmt.Fprint(os.Stderr, "last words")
		_ = syscall.Kill(os.Getpid(), syscall.SIGABRT)
		time.Sleep(time.Hour)
	case "kill":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "exit":
		os.Exit(0)
	case "panic":
		panic("oh")
	case "hang":
		time.Sleep(time.Hour)
	case "folder":
		path, _, err := TempDir("killed-")
		if err == nil {
			err = os.WriteFile(path+"/file", nil, 0o600)
		}
		if err != nil {
			return err
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "nest":
		return sleeper.Run(ctx, struct{}{}, Options{}, func(pid int) {
			send(pid)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		})
	}
	return nil
})

var sleeper = NewJob("sleeper", func(_ context.Context, _ struct{}, send func(int)) error {
	send(os.Getpid())
	time.Sleep(time.Hour)
	return nil
})

func TestMain(m *testing.M) {
	Serve()
	m.Run()
}

func TestMessagesAndOutputArriveApart(t *testing.T) {
	var stdout, stderr bytes.Buffer
	var got []int
	o := Options{Stdout: &stdout, Stderr: &stderr, Env: []string{"EXTRA=extra"}}
	if err := testJob.Run(t.Context(), "talk", o, func(i int) { got = append(got, i) }); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got[1:], []int{0, 1, 2}) || stdout.String() != "out 0\nout 1\nout 2\n" ||
		stderr.String() != "fatal error: only a compiler's\nextra" {
		t.Errorf("messages %v, stdout %q, stderr %q", got, &stdout, &stderr)
	}
}

func TestOutcomesAreToldApart(t *testing.T) {
	for act, want := range map[string]string{
		"fail":  "*child.Failure no such thing; ",
		"abort": "*child.Crash crashed with SIGABRT (abort); last words",
		"kill":  "*child.Crash crashed with SIGKILL (killed); ",
		"exit":  "*child.Crash crashed: exit status 0; ",
		"panic": "*child.Crash crashed: panic: oh; ",
	} {
		var stderr bytes.Buffer
		heard := 0
		err := testJob.Run(t.Context(), act, Options{Stderr: &stderr}, func(int) { heard++ })
		if got := fmt.Sprintf("%T %v; %s", err, err, &stderr); got != want || heard != 1 {
			t.Errorf("%s: got %q after %d messages, want %q after 1", act, got, heard, want)
		}
	}
}

func TestLimitsAndContextEndTheChild(t *testing.T) {
	for _, o := range []Options{{Limit: 50 * time.Millisecond}, {Silence: 50 * time.Millisecond}} {
		var hang *Hang
		if err := testJob.Run(t.Context(), "hang", o, nil); !errors.As(err, &hang) {
			t.Errorf("%+v: got %v, want a hang", o, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pid := 0
	err := testJob.Run(ctx, "hang", Options{}, func(p int) { pid = p; cancel() })
	if !errors.Is(err, context.Canceled) || alive(pid) {
		t.Errorf("got %v, and the child is alive: %v", err, alive(pid))
	}
}

func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoOrphanSurvivesAKilledParent(t *testing.T) {
	var pids []int
	err := testJob.Run(t.Context(), "nest", Options{}, func(pid int) { pids = append(pids, pid) })
	if len(pids) != 2 {
		t.Fatalf("processes %v: %v", pids, err)
	}
	for deadline := time.Now().Add(time.Minute); alive(pids[1]); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the orphan lives")
		}
	}
}

func TestTemporaryFolderGoesWithItsOwner(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", root)
	path, remove, err := TempDir("removed-")
	if _, missing := os.Stat(path); err != nil || missing != nil || !strings.HasPrefix(path, root+"/removed-") {
		t.Fatalf("got %q, %v, %v", path, err, missing)
	}
	remove()
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Fatalf("after remove there is %v", left)
	}
	if crash, ok := errors.AsType[*Crash](testJob.Run(t.Context(), "folder", Options{}, nil)); !ok || crash.Signal != "SIGKILL" {
		t.Fatalf("the owner ended with %v", crash)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if left, _ := os.ReadDir(root); len(left) == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("after SIGKILL there is %v", left)
		}
	}
	t.Setenv("TMPDIR", root+"/absent")
	if _, _, err := TempDir("x"); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramThatDoesNotServeIsNeverStarted(t *testing.T) {
	serving = false
	defer func() { serving = true }()
	if Unavailable() == nil {
		t.Skip("the clove command of this version is installed")
	}
	for act, want := range map[string]string{
		"nothing": "<nil> <nil>",
		"fail":    "*child.Failure no such thing",
		"panic":   "*child.Crash crashed: panic: oh",
		"hang":    "*child.Hang did not finish within 1s",
	} {
		var pids []int
		err := testJob.Run(t.Context(), act, Options{Silence: time.Second}, func(pid int) { pids = append(pids, pid) })
		if got := fmt.Sprintf("%T %v", err, err); got != want || !slices.Equal(pids, []int{os.Getpid()}) {
			t.Errorf("%s: got %q from the processes %v, want %q from this one", act, got, pids, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := testJob.Run(ctx, "hang", Options{}, func(int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
