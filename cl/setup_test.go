package cl_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

// Tests of the disk cache name their own folders, and the rest leave the user's alone.
func TestMain(m *testing.M) {
	os.Setenv("CLOVE_CACHE", "off")
	os.Exit(m.Run())
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// refused demands a *cl.Error that has all the given words.
func refused(t testing.TB, err error, words ...string) {
	t.Helper()
	if _, is := errors.AsType[*cl.Error](err); !is {
		t.Errorf("got %v, want a *cl.Error about %q", err, words)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

func is(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v, want %v", err, target)
	}
}

// failure drops a constructor's result.
func failure[T any](_ T, err error) error { return err }

func upload[T any](t testing.TB, q *cl.Queue, data []T, flags ...cl.MemFlags) *cl.Buffer[T] {
	t.Helper()
	return cltest.Keep(cl.BufferFrom(q.Context(), data, flags...))(t)
}

func zeros[T any](t testing.TB, q *cl.Queue, n int) *cl.Buffer[T] {
	t.Helper()
	return upload(t, q, make([]T, n))
}

func download[T any](t testing.TB, q *cl.Queue, b *cl.Buffer[T]) []T {
	t.Helper()
	data := make([]T, b.Len())
	ok(t, b.Read(q, 0, data))
	return data
}

func build(t testing.TB, q *cl.Queue, source string, options ...cl.BuildOption) *cl.Program {
	t.Helper()
	return cltest.Keep(q.Context().Build(source, options...))(t)
}

func kernel(t testing.TB, p *cl.Program, name string) *cl.Kernel {
	t.Helper()
	return cltest.Keep(p.Kernel(name))(t)
}

func count[T cl.Scalar](n int) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = T(i)
	}
	return data
}

// needs skips the test if err says that the device lacks a feature, provided that
// the device's own info agrees.
func needs(t testing.TB, has bool, err error) {
	t.Helper()
	if !has {
		is(t, err, errors.ErrUnsupported)
		t.Skip(err)
	}
	ok(t, err)
}

// inChild reports whether this process was started by child.
func inChild() bool { return os.Getenv("CLOVE_TEST_CHILD") != "" }

// child runs the test again in a new process, and returns all that it wrote.
func child(t *testing.T, env ...string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", "-test.timeout=5m")
	cmd.Env = append(append(os.Environ(), "CLOVE_TEST_CHILD=1"), env...)
	// Oclgrind empties its log when it starts, so each process needs its own.
	log := filepath.Join(t.TempDir(), "oclgrind.log")
	cmd.Env = append(cmd.Env, "OCLGRIND_LOG="+log)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w:\n%s", err, output)
	}
	if findings, _ := os.ReadFile(log); len(findings) > 0 {
		return "", fmt.Errorf("the simulator found:\n%s", findings)
	}
	return string(output), nil
}
