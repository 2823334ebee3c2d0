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

func init() {
	sleeper.Serve()
	testJob.Serve()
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

func TestUnservedJobIsRefused(t *testing.T) {
	job := NewJob("unserved", func(context.Context, int, func(int)) error { return nil })
	if err := job.Run(t.Context(), 0, Options{}, nil); err == nil || !strings.Contains(err.Error(), "not served") {
		t.Errorf("got %v", err)
	}
}
