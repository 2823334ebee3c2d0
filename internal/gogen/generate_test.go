package gogen

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/nd"
)

const (
	callerSource = `package p

import "example.com/outside/callee"

//clove:func
func f(x int32) int32 { return 100 / callee.G(x) }
`
	calleeSource = `package callee

const k = 3

func G(x int32) int32 { return x + k }
`
)

func generate(t *testing.T, dir string) Output {
	t.Helper()
	outputs, err := Generate(t.Context(), dir, ".")
	check(t, err)
	return outputs[0]
}

func TestOutputIsStaleOnlyWhenItsMeaningChanges(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": callerSource, "callee/g.go": calleeSource})
	first := generate(t, dir)
	if !first.Stale {
		t.Fatal("a missing file is not stale")
	}
	check(t, first.Write())

	windows := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	writeFile(t, dir, OutputName, windows(string(first.Text)))
	writeFile(t, dir, "f.go", "\ufeff"+windows(strings.Replace(callerSource, "//clove", "var unrelated int\n\n// A comment.\n//clove", 1)))
	if generate(t, dir).Stale {
		t.Error("a byte order mark, line endings, a comment and another declaration made the file stale")
	}

	writeFile(t, dir, "callee/g.go", strings.Replace(calleeSource, "3", "4", 1))
	if !generate(t, dir).Stale {
		t.Error("a change to a constant of another package went unnoticed")
	}

	writeFile(t, dir, OutputName, outputHeading+"<<<<<<< a merge conflict\n")
	writeFile(t, dir, "f.go", "package p\n")
	last := generate(t, dir)
	check(t, last.Write())
	if _, err := os.Stat(last.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a package without directives keeps its generated file: %v", err)
	}
}

func TestUsersFileIsNotOverwritten(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": "package p\n", OutputName: "package p\n\nvar precious int\n"})
	if _, err := Generate(t.Context(), dir, "."); err == nil || !strings.Contains(err.Error(), "was not written by clove gen") {
		t.Errorf("got %v", err)
	}
}

func TestPackageThatCannotBeReadIsAnError(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": "package p\n\nfunc f( {\n"})
	for pattern, want := range map[string]string{".": "f.go:3:", "./missing": "missing"} {
		if _, err := Generate(t.Context(), dir, pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", pattern, err, want)
		}
	}
}

func TestChecksThatCannotFailAreLeftOut(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": `package p

var weights = []float32{1, 2, 3}

func dot(s []float32) (sum float32) {
	for i := range s {
		sum += s[i]
	}
	return sum
}

func at(a [16]float32, i int) float32 { return a[i] }

//clove:func
func safe[T float32](x T, n uint32) T {
	var a [16]float32
	for i := 2; i < 16; i++ {
		a[i] = a[i-2] + weights[n%3] + a[n&15] + a[n>>28] + float32(n/7<<(i+1))
	}
	return x*T(0.1) + T(dot(a[1:]))
}

//clove:func
//clove:nobounds
func trusted(i int) float32 { return at([16]float32{}, i) }
`})
	text := string(generate(t, dir).Text)
	for _, unwanted := range []string{"panic", "Faults", "double", "fp64"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("the output mentions %s:\n%s", unwanted, text)
		}
	}
	for _, wanted := range []string{"for (long i = 2L; i < 16L; i += 1L) {", "sum += s.at[i];", "x * 0.1f"} {
		if !strings.Contains(text, wanted) {
			t.Errorf("the output lacks %q:\n%s", wanted, text)
		}
	}
}

func TestAShortLoopThatEndsOnItsDataIsCostly(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": `package p

//clove:func
func halvings(x float32) (n int32) {
	for x > 1 {
		x /= 2
		n++
	}
	return n
}
`})
	if text := string(generate(t, dir).Text); !strings.Contains(text, " 128,") {
		t.Errorf("the cost is not 128:\n%s", text)
	}
}

func TestNoJumpLeavesTheScopeOfALoopsScalar(t *testing.T) {
	dir := writeModule(t, map[string]string{"f.go": `package p

//clove:func
func grow(x float32) float32 {
	for range 9 {
		early := x * x
		if early > 4 {
			return x
		}
		late := early + 1
		x = late
	}
	for range 9 {
		twice := x + 1
		if twice > 9 {
			break
		}
	}
	for range 9 {
		twice := int32(x)
		if twice > 9 {
			break
		}
	}
	return x
}
`})
	text := string(generate(t, dir).Text)
	for _, wanted := range []string{"\n    float early;\n", "  early = x * x;", "float late = ", "float twice = ", "int twice = "} {
		if !strings.Contains(text, wanted) {
			t.Errorf("the output lacks %q:\n%s", wanted, text)
		}
	}
}

// TestModuleOutsideTheRepository generates for testdata/outside, and runs its tests
// on the device that the environment chooses.
func TestModuleOutsideTheRepository(t *testing.T) {
	dir := writeModule(t, nil)
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "outside"))))
	output := generate(t, dir)
	check(t, output.Write())
	t.Log(goCommand(t, dir, "test", "-count=1", "-vet=off", "-ldflags=-w", "-v", ".", "./version1"))

	source, err := os.ReadFile(filepath.Join(dir, "workloads.go"))
	check(t, err)
	writeFile(t, dir, "workloads.go", strings.Replace(string(source), "softening = 0.01", "softening = 0.011", 1))
	stale := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-ldflags=-w", "-run", "NBody/host", ".")
	stale.Dir = dir
	if out, err := stale.CombinedOutput(); err == nil || !strings.Contains(string(out), "const softening has changed: "+nd.ErrStale.Error()) {
		t.Errorf("after a constant changed, the tests gave %v:\n%s", err, out)
	}
}
