package main

import (
	"os"
	"strings"
	"testing"
)

func TestGenWritesChecksAndRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(status int, stderr string, args ...string) {
		t.Helper()
		if got := clove(args...); got.status != status || got.stdout != "" || !strings.HasPrefix(got.stderr, stderr) {
			t.Fatalf("%v: got %+v, want status %d and %q", args, got, status, stderr)
		}
	}
	const source = "package p\n\n//clove:func\nfunc twice(x int32) int32 { return 2 * x }\n\nvar four = twiceExpr(2)\n"
	write("go.mod", "module example.com/p\n\ngo 1.26\n")
	write("p.go", source)
	expect(1, "clove: stale: clove_gen.go", "gen", "--check")
	expect(0, "", "gen")
	expect(0, "", "gen", "--check", "./...")
	write("p.go", strings.Replace(source, "2 * x", "x + x", 1))
	expect(1, "clove: stale: clove_gen.go", "gen", "--check", ".")
	write("p.go", strings.Replace(source, "2 * x", "twice(x)", 1))
	expect(1, "p.go:4:36: recursion", "gen")
}

func TestGeneratedFilesOfThisModuleAreCurrent(t *testing.T) {
	t.Chdir("../..")
	if got := clove("gen", "--check", "./..."); got.status != 0 {
		t.Error(got.stderr)
	}
}
