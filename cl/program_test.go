package cl_test

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

// answer runs the kernel f(global int *) of p, and returns the first n values.
func answer(t *testing.T, q *cl.Queue, p *cl.Program, n int) []int32 {
	t.Helper()
	out := zeros[int32](t, q, n)
	ok(t, kernel(t, p, "f").Launch(q, cl.Global(1), out))
	return download(t, q, out)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	ok(t, os.MkdirAll(filepath.Dir(name), 0o755))
	ok(t, os.WriteFile(name, []byte(text), 0o644))
}

func TestSpacesAndQuotesSurviveInFoldersAndDefines(t *testing.T) {
	q, dir := cltest.Queue(t), filepath.Join(t.TempDir(), "it's a b")
	write(t, filepath.Join(dir, "näme d.h"), "#define SEVEN 7")
	p := build(t, q, `
#include "näme d.h"
constant int list[] = LIST;
constant char text[] = TEXT;
kernel void f(global int *out) { out[0] = list[1]; out[1] = SEVEN; out[2] = sizeof(text); out[3] = TWICE(FLAG + ONE); }`,
		cl.IncludeDir(dir+"/"), cl.Define("LIST", "{4, 5}"), cl.Define("TEXT", `"a \"b\" -c"`), cl.Define("TWICE(x)", "(2 * (x))"),
		cl.Flags("-cl-mad-enable -D FLAG=3", "-DONE"))
	equal(t, answer(t, q, p, 4), []int32{5, 7, 9, 8})
	equal(t, p.Flags(), []string{"-cl-mad-enable"})

	c := q.Context()
	refused(t, failure(c.Build("", cl.Define("A", "1\nint x;"))), "A", "own line")
	refused(t, failure(c.Build("", cl.Define("A", "1 /* open"))), "own line")
	refused(t, failure(c.Build("", cl.Define("A B", "1"))), "not the name")
	refused(t, failure(c.Build("", cl.Flags("-I a b"))), `"b"`, "IncludeDir")
}

func TestHeadersComeFromSeveralFileSystems(t *testing.T) {
	q := cltest.Queue(t)
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	own := fstest.MapFS{
		"src/main.cl": file("\uFEFF#include \"near.h\"\r\n#include <lib/far.h>\r\n  #  include \\\r\n\"../top.h\" // again\r\n" +
			"/*\r\n#include \"comment.h\"\r\n*/\r\n#ifdef NEVER\r\n#include \"absent.h\"\r\n#endif\r\n#include CHOSEN\r\n" +
			"kernel void f(global int *out) { out[0] = near() + far() + top() + PICK; out[1] = __LINE__; }"),
		"src/near.h": file("#pragma once\n#include <top.h>\nint near(void) { return 1; }"),
		"top.h":      file("#pragma once\n#include \"src/near.h\"\nint top(void) { return 10; }"),
	}
	library := fstest.MapFS{
		"lib/far.h":  file("#include \"near.h\"\nint far(void) { return HUNDRED; }"),
		"lib/near.h": file("#define HUNDRED 100"),
		"pick.h":     file("#define PICK 1000"),
	}
	p := cltest.Keep(q.Context().BuildFS(own, "src/main.cl", cl.Include(library), cl.Define("CHOSEN", "<pick.h>")))(t)
	equal(t, answer(t, q, p, 2), []int32{1111, 12})
	equal(t, answer(t, q, build(t, q, p.Source()), 2), []int32{1111, 12})

	refused(t, failure(q.Context().Build("\n#include \"absent.h\"")), "source.cl:2:", "absent.h not found")
	is(t, failure(q.Context().BuildFS(own, "none.cl")), fs.ErrNotExist)
	is(t, failure(q.Context().BuildFile(filepath.Join(t.TempDir(), "none.cl"))), fs.ErrNotExist)
	refused(t, failure(q.Context().Build("\xff\xfek\x00e\x00")), "UTF-16")
}

func TestPragmaOnceCountsOnlyInABranchThatIsCompiled(t *testing.T) {
	q := cltest.Queue(t)
	headers := fstest.MapFS{
		"skipped.h": {Data: []byte("#ifdef _MSC_VER\n#pragma once\n#endif\nn += 1;")},
		"taken.h":   {Data: []byte("n += 10;\n#ifndef _MSC_VER\n#pragma once\n#else\nn += 100;\n#endif\n")},
	}
	source := "kernel void f(global int *out) {\nint n = 0;\n" + strings.Repeat("#include <skipped.h>\n#include <taken.h>\n", 2) + "*out = n; }"
	equal(t, answer(t, q, build(t, q, source, cl.Include(headers)), 1), []int32{12})
}

func TestBuildErrorShowsTheUsersFileLineAndText(t *testing.T) {
	c, dir := cltest.Queue(t).Context(), filepath.Join(t.TempDir(), "my kernels")
	write(t, filepath.Join(dir, "a.h"), "\n\nint a(void) { return in_header; }\n")
	main := filepath.Join(dir, "main.cl")
	write(t, main, "#include \"a.h\"\n#if 0\n#include \"a.h\"\n#endif\nkernel void f(global int *p) {\n\tp[0] = in_main;\n}\n")
	for _, cache := range []cl.BuildOption{cl.NoCache(), cl.CacheIn(t.TempDir())} {
		_, err := c.BuildFile(main, cache, cl.Define("A", "1"), cl.Struct[point]("point"))
		is(t, err, cl.BuildProgramFailure)
		refused(t, err, "my kernels/a.h:3:", "in_header", "my kernels/main.cl:6:9", "\tp[0] = in_main;\n    \t       ^")
		if cause, found := errors.AsType[*cl.BuildError](err); !found || len(cause.Diagnostics) != 2 || !strings.Contains(cause.Log, "in_main") {
			t.Errorf("got the cause %#v", cause)
		}
	}
}

func TestCacheFollowsHeadersAndOptionsAndKeepsParameters(t *testing.T) {
	q, dir := cltest.Queue(t), t.TempDir()
	t.Setenv("CLOVE_CACHE", filepath.Join(dir, "cache"))
	header := filepath.Join(dir, "value.h")
	step := func(cached bool, want int32, options ...cl.BuildOption) *cl.Program {
		t.Helper()
		p := build(t, q, "#include <value.h>\nkernel void f(global int *out) { *out = VALUE; }", append(options, cl.IncludeDir(dir))...)
		equal(t, p.Cached(), cached)
		equal(t, answer(t, q, p, 1), []int32{want})
		return p
	}
	write(t, header, "#define VALUE 1")
	step(false, 1)
	p := step(true, 1)
	refused(t, kernel(t, p, "f").Launch(q, cl.Global(1), zeros[float32](t, q, 1)), "global int* out")
	write(t, header, "#define VALUE 2")
	step(false, 2)
	step(false, 2, cl.Flags("-cl-mad-enable"))
	step(false, 2, cl.NoCache())

	entries, err := filepath.Glob(filepath.Join(cl.CacheDir(), "*"))
	ok(t, err)
	equal(t, len(entries), 3)
	for _, entry := range entries {
		ok(t, os.Truncate(entry, 100))
	}
	step(false, 2)
	step(true, 2)
}

func TestBuildSucceedsWhereTheCacheCannotBeWritten(t *testing.T) {
	q, dir := cltest.Queue(t), t.TempDir()
	// Permissions do not stop root, and a file in the folder's place stops anybody.
	readOnly, blocked := filepath.Join(dir, "read-only"), filepath.Join(dir, "file")
	ok(t, os.Mkdir(readOnly, 0o500))
	write(t, blocked, "")
	for _, cache := range []string{readOnly, blocked} {
		equal(t, answer(t, q, build(t, q, "kernel void f(global int *out) { *out = 4; }", cl.CacheIn(cache)), 1), []int32{4})
	}
}

func TestProcessesShareOneCache(t *testing.T) {
	processes, kernels := 4, 2
	if os.Getenv("CLOVE_TEST_FULL") == "1" || cltest.Device(t).Traits().Simulator {
		processes, kernels = 8, 20
	}
	q := cltest.Queue(t)
	buildAll := func(dir string) (hits int) {
		for i := range int32(kernels) {
			p := build(t, q, fmt.Sprintf("kernel void f(global int *out) { *out = %d; }", 100+i), cl.CacheIn(dir))
			equal(t, answer(t, q, p, 1), []int32{100 + i})
			if p.Cached() {
				hits++
			}
		}
		return hits
	}
	if inChild() {
		buildAll(os.Getenv("SHARED_CACHE"))
		return
	}
	dir, results := t.TempDir(), make(chan error)
	for range processes {
		go func() { results <- failure(child(t, "SHARED_CACHE="+dir)) }()
	}
	for range processes {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	equal(t, buildAll(dir), kernels)
	entries, err := os.ReadDir(dir)
	ok(t, err)
	equal(t, len(entries), kernels)
}

func TestBinariesRoundTrip(t *testing.T) {
	q := cltest.Queue(t)
	binaries, err := build(t, q, addSource).Binaries()
	ok(t, err)
	k, b := kernel(t, cltest.Keep(q.Context().BuildBinary(binaries))(t), "add"), upload(t, q, []int32{1})
	ok(t, k.Launch(q, cl.Global(1), b, b, int32(2)))
	equal(t, download(t, q, b), []int32{3})
	refused(t, k.Launch(q, cl.Global(1), b, b, 2.5), "whole number")
	refused(t, failure(q.Context().BuildBinary([][]byte{nil})), "not empty")
}

func TestCompileAndLinkThroughALibrary(t *testing.T) {
	q := cltest.Queue(t)
	c := q.Context()
	header := cl.Include(fstest.MapFS{"twice.h": {Data: []byte("int twice(int x);")}})
	twice := cltest.Keep(c.Compile("#include <twice.h>\nint twice(int x) { return 2 * x; }", header))(t)
	main := cltest.Keep(c.Compile("#include <twice.h>\nkernel void f(global int *out) { *out = twice(21); }", header))(t)
	library := cltest.Keep(c.Link([]*cl.Program{twice}, cl.Flags("-create-library")))(t)
	linked := cltest.Keep(c.Link([]*cl.Program{main, library}))(t)
	equal(t, answer(t, q, linked, 1), []int32{42})
	refused(t, failure(main.Kernel("f")), "not linked")
	refused(t, failure(c.Link([]*cl.Program{linked})), "already linked")
	refused(t, failure(c.Link(nil)), "nothing")
	refused(t, failure(c.Compile("int f(void) { return x; }")), "source.cl:1:", "'x'")
}

// NVIDIA's compiler cannot keep argument info for these.
func TestKernelsWithoutParametersBuildAndLeaveOthersChecked(t *testing.T) {
	t.Setenv("CLOVE_CACHE", t.TempDir())
	q := cltest.Queue(t)
	c := q.Context()
	const source = `typedef float real;
kernel void idle() {}
kernel void rest(void) {}
kernel void f(global int *out) { *out = 42; }
kernel void half_of(global int *out, real x) { *out = x / 2; }`
	for _, cached := range []bool{false, true} {
		p, out := build(t, q, source), zeros[int32](t, q, 1)
		equal(t, p.Cached(), cached)
		ok(t, kernel(t, p, "idle").Launch(q, cl.Global(1)))
		equal(t, len(kernel(t, p, "rest").Params()), 0)
		k := kernel(t, p, "half_of")
		ok(t, k.Launch(q, cl.Global(1), out, 14))
		equal(t, download(t, q, out), []int32{7})
		refused(t, k.Launch(q, cl.Global(1), zeros[float32](t, q, 1), 14), "int* out")
	}
	linked := cltest.Keep(c.Link([]*cl.Program{cltest.Keep(c.Compile(source))(t)}))(t)
	ok(t, kernel(t, linked, "idle").Launch(q, cl.Global(1)))
	equal(t, answer(t, q, linked, 1), []int32{42})
}

func TestNegatingTheLowestShortWrapsRound(t *testing.T) {
	t.Setenv("CLOVE_CACHE", t.TempDir())
	q := cltest.Queue(t)
	c := q.Context()
	const source = `kernel void f(global long *out, global const short *in) {
	size_t i = get_global_id(0);
	short x = in[i], minus = (short)-x;
	out += 4 * i;
	out[0] = minus;
	out[1] = (short)(~in[i ^ 1] + 1);
	out[2] = x < 0 ? minus : x;
	out[3] = minus < 5;
}`
	in := []int16{-32768, -32767, -4, 0, 1, 32767}
	var want []int64
	for i, x := range in {
		want = append(want, int64(-x), int64(^in[i^1]+1), int64(max(x, -x)), map[bool]int64{true: 1}[-x < 5])
	}
	var options []cl.BuildOption
	if q.Device().Traits().Simulator {
		// Oclgrind cannot run the abs that its optimizer emits.
		options = append(options, cl.Flags("-cl-opt-disable"))
	}
	for name, p := range map[string]*cl.Program{
		"built": build(t, q, source, options...), "cached": build(t, q, source, options...),
		"linked":                cltest.Keep(c.Link([]*cl.Program{cltest.Keep(c.Compile(source, options...))(t)}))(t),
		"beside an idle kernel": build(t, q, source+"\nkernel void idle() {}", options...),
	} {
		t.Run(name, func(t *testing.T) {
			k, out := kernel(t, p, "f"), zeros[int64](t, q, len(want))
			ok(t, k.Launch(q, cl.Global(len(in)), out, upload(t, q, in)))
			equal(t, download(t, q, out), want)
			refused(t, k.Launch(q, cl.Global(1), out, out), "short* in")
		})
	}
}

//go:embed testdata/scale.spv
var scaleModule []byte

func TestSPIRVWithASpecializationConstant(t *testing.T) {
	q := cltest.Queue(t)
	refused(t, failure(q.Context().BuildIL([]byte("kernel void f(global int *p) {}\n"))), "SPIR-V")
	plain, err := q.Context().BuildIL(scaleModule)
	needs(t, len(q.Device().Info().ILVersion) > 0, err)
	defer plain.Close()
	special := cltest.Keep(q.Context().BuildIL(scaleModule, cl.Specialize(7, uint32(10))))(t)
	b := upload(t, q, []uint32{1, 2})
	ok(t, kernel(t, plain, "scale").Launch(q, cl.Global(2), b))
	ok(t, kernel(t, special, "scale").Launch(q, cl.Global(2), b))
	equal(t, download(t, q, b), []uint32{30, 60})
}
