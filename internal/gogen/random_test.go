package gogen

import (
	"bytes"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

//go:embed testdata/programs.cl
var programsKernel string

// The last three meet faults of NVIDIA's compiler unless Clove works round them: a negated
// short, an unsigned loop that is split, and the minimum of shorts tested for equality.
func TestRandomProgramsAgreeWithGo(t *testing.T) {
	compareRandomPrograms(t, []int{0, 1, 2, 3, 4, 5, 309, 1023, 1799})
}

func TestTwoThousandRandomProgramsAgreeWithGo(t *testing.T) {
	cltest.Full(t)
	const perPackage = 200
	for first := 0; first < 2000; first += perPackage {
		seeds := make([]int, perPackage)
		for i := range seeds {
			seeds[i] = first + i
		}
		t.Run(fmt.Sprint(first), func(t *testing.T) { compareRandomPrograms(t, seeds) })
	}
}

func compareRandomPrograms(t *testing.T, seeds []int) {
	q := cltest.Queue(t)
	inputs := []uint64{0, 0, 1, 1<<64 - 1, 1<<64 - 1, 1 << 63, 1 << 63, 1<<64 - 1, 1 << 31, 1<<31 - 1, 128, 255, 3, 5, 1<<63 - 1, 1 << 15}
	for r := rand.New(rand.NewPCG(1, 2)); len(inputs) < 32; {
		inputs = append(inputs, r.Uint64())
	}
	source := randomPrograms(seeds, inputs)
	dir := writeModule(t, map[string]string{"programs.go": source})
	want := strings.Split(strings.TrimSpace(goCommand(t, dir, "run", ".")), "\n")

	p, err := load(t.Context(), dir, []string{"."})
	if err != nil {
		t.Fatal(err)
	}
	u := newUnit(p, p.roots[0])
	entries, refusals := u.entries()
	if len(refusals) > 0 {
		t.Fatal(refusals[0])
	}
	var got []string
	for batch := range slices.Chunk(entries, 20) {
		got = append(got, runPrograms(t, q, u, batch, inputs)...)
	}

	pairs, panics := len(inputs)/2, 0
	if len(got) != len(seeds)*pairs || len(want) != len(got) {
		t.Fatalf("%d results from the device and %d from Go, want %d", len(got), len(want), len(seeds)*pairs)
	}
	for i := 0; i < len(got); i++ {
		if strings.HasPrefix(want[i], "panic") {
			panics++
		}
		if got[i] != want[i] {
			t.Errorf("p%d(%#x, %#x) gives %s, and in Go %s", seeds[i/pairs], inputs[i%pairs*2], inputs[i%pairs*2+1], got[i], want[i])
			i += pairs - 1 - i%pairs
		}
	}
	if panics == 0 || panics > len(got)/4 {
		t.Errorf("%d of %d calls panic, which tests too little", panics, len(got))
	}
}

func programsSource(u *unit, entries []entry) string {
	var names []string
	var cases, definitions strings.Builder
	for i, e := range entries {
		arguments := "a, b, &result"
		if e.forms[0].fails {
			arguments = "fault, " + arguments
		}
		names = append(names, e.forms[0].name)
		fmt.Fprintf(&cases, "case %d: %s(%s); break;\n", i, e.forms[0].name, arguments)
	}
	for _, d := range u.closure(names...) {
		definitions.WriteString(d.text)
	}
	return strings.NewReplacer("DEFINITIONS", definitions.String(), "CASES", cases.String()).Replace(programsKernel)
}

// runPrograms returns what each entry gives for each pair of inputs, as the Go program prints it.
func runPrograms(t *testing.T, q *cl.Queue, u *unit, entries []entry, inputs []uint64) []string {
	c, pairs := q.Context(), len(inputs)/2
	results, sites := make([]uint64, len(entries)*pairs), make([]int64, len(entries)*pairs)
	options := []cl.BuildOption{cl.NoCache(), cl.Flags("-w")}
	if cltest.Device(t).Traits().Simulator {
		// Oclgrind cannot run all that its optimizer emits.
		options = append(options, cl.Flags("-cl-opt-disable"))
	}
	program := cltest.Keep(c.Build(programsSource(u, entries), options...))(t)
	kernel := cltest.Keep(program.Kernel("run"))(t)
	in := cltest.Keep(cl.BufferFrom(c, inputs))(t)
	resultBuffer := cltest.Keep(cl.BufferFrom(c, results))(t)
	siteBuffer := cltest.Keep(cl.BufferFrom(c, sites))(t)
	check(t, kernel.Launch(q, cl.Global(pairs, len(entries)).Local(1, 1), in, resultBuffer, siteBuffer))
	check(t, resultBuffer.Read(q, 0, results))
	check(t, siteBuffer.Read(q, 0, sites))

	lines := make([]string, len(results))
	for i, site := range sites {
		lines[i] = fmt.Sprint(results[i])
		if site > 0 {
			lines[i] = fmt.Sprint("panic at line ", u.fset.Position(u.sites[site-1].pos).Line)
		}
	}
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeModule returns the folder of a new module, example.com/outside, that has
// these files and requires this checkout of Clove.
func writeModule(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	check(t, err)
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		check(t, err)
		writeFile(t, dir, name, string(text))
	}
	goCommand(t, dir, "mod", "edit", "-module", "example.com/outside", "-require", modulePath+"@v0.0.0", "-replace", modulePath+"="+root)
	for name, text := range files {
		writeFile(t, dir, name, text)
	}
	return dir
}

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
