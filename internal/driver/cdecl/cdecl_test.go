package cdecl

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const declarations = `
static inline struct ignored f(int x) { struct point { long z; } p; return p; }
constant float table[] = {1, 2}, more = 3;
struct point { const volatile float x, y __attribute__((aligned(4))); };
typedef struct point pair[2], *link;
typedef struct __attribute__((packed)) node {
  pair ends; global struct node *next, *all[2], (*rows)[3]; enum { A, B } e; unsigned long int n;
  union { int i; struct { short lo, hi; }; };
  char rest[];
} node;`

func TestQuestionsReachEveryField(t *testing.T) {
	var got []string
	for _, question := range Parse(declarations).Questions("node") {
		if value, ok := strings.CutPrefix(question, "sizeof((*(node *)0)"); ok {
			got = append(got, strings.TrimSuffix(value, ")"))
		}
	}
	want := []string{".ends[0].x", ".ends[0].y", ".ends[0]", ".ends", ".next", ".all[0]", ".all", ".rows", ".e", ".n", ".i", ".lo", ".hi", ""}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutlineEmptiesFunctionsAlone(t *testing.T) {
	for code, want := range map[string]string{
		"int f(int x) { if (x) { return g('}'); } }":                   "int f(int x) { }",
		"V(void) struct __attribute__((packed)) { enum { A = 1 } a; }": "V(void) struct __attribute__((packed)) { enum { A = 1 } a; }",
		"DECLARE(S) { int a; };":                                       "DECLARE(S) { int a; };",
		"void f() {\ng();\n#define N 1\n}":                             "void f() { #define N 1 }",
		"#if A\nvoid f() {\n#else\nvoid f(int a) {\n#endif\ng(); }":    "#if A void f() { #else void f(int a) { #endif }",
		"void f() { g(); END":                                          "void f() { g(); END",
	} {
		if got := strings.Join(strings.Fields(Outline(code)), " "); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

func FuzzDeclarations(f *testing.F) {
	for _, seed := range []string{declarations, "typedef a node; typedef node a;", "typedef struct s { struct s a, b; } node;", "#else\n}{)(\n#if", "() {"} {
		f.Add(seed, uint32(4))
	}
	f.Fuzz(func(t *testing.T, code string, answer uint32) {
		if len(Outline(code)) != len(code) {
			t.Error("the outline has moved the code")
		}
		quoted, _ := Quote(code)
		Unquote(quoted)
		ds := Parse(code)
		layout := ds.Layout("node", slices.Repeat([]uint32{answer % 1024}, len(ds.Questions("node"))))
		if !layout.Valid() {
			t.Errorf("got %+v", layout)
		}
		_ = Compare(layout, layout)
	})
}

func FuzzModuleParams(f *testing.F) {
	module, err := os.ReadFile("../../../cl/testdata/typed.spv")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(module)
	f.Fuzz(func(t *testing.T, module []byte) {
		kernels, _ := ModuleParams(module)
		for _, params := range kernels {
			for _, p := range params {
				if !p.Type.Valid() {
					t.Errorf("got %+v", p)
				}
			}
		}
	})
}
