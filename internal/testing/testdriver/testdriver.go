package testdriver

import (
	"cmp"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

//go:embed testdata/driver.c
var source string

// Compile makes a driver at path, and returns the path. The top of testdata/driver.c lists the
// flags that shape it. Without a C compiler it skips the test.
func Compile(t testing.TB, path string, flags ...string) string {
	t.Helper()
	return compile(t, source, path, flags...)
}

func compile(t testing.TB, source, path string, flags ...string) string {
	t.Helper()
	cc := cmp.Or(os.Getenv("CC"), "cc")
	if _, err := exec.LookPath(cc); err != nil {
		t.Skip("needs a C compiler")
	}
	flags = append([]string{"-shared", "-fPIC", "-o", path, Write(t, filepath.Join(t.TempDir(), "driver.c"), source)}, flags...)
	if out, err := exec.CommandContext(t.Context(), cc, flags...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

// Write makes a file, with the folders above it, and returns its path.
func Write(t testing.TB, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}
