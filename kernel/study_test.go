package kernel

import (
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func preprocess(source string) ([]token, error) {
	p := preprocessor{
		isSnippet: func(string) bool { return true },
		ask:       func(lines [][]token) ([]bool, error) { return make([]bool, len(lines)), nil },
	}
	return p.run(source)
}

// The long cases are the examples of C99, 6.10.3.5.
func TestMacrosExpandAsInC(t *testing.T) {
	const table = "#define x 2\n#define f(a) f(x * (a))\n#define g f\n#define z z[0]\n#define h g(~\n#define m(a) a(w)\n#define w 0,1\n" +
		"#define t(a) a\n#define p() int\n#define q(x) x\n#define r(x,y) x ## y\n#define str(x) # x\n"
	for source, want := range map[string]string{
		table + "f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);":                                                       "f(2*(y+1))+f(2*(f(2*(z[0]))))%f(2*(0))+t(1);",
		table + "g(x+(3,4)-w) | h 5) & m\n(f)^m(m);":                                                          "f(2*(2+(3,4)-0,1))|f(2*(~5))&f(2*(0,1))^m(0,1);",
		table + "p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) }; str(hello) str()":                         `inti[]={1,23,4,5,};"hello"""`,
		"#define t(x,y,z) x ## y ## z\nt(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)": "123,45,67,89,10,11,12,",
		"#define v(f, ...) f(0, ## __VA_ARGS__)\nv(a) v(b, 1, (2, 3))":                                        "a(0)b(0,1,(2,3))",
		"#define a\\\nb 1 /* \n */ + 2 // 3\nab\n#undef ab\nab \"ab\"":                                        `1+2ab"ab"`,
		"#define a 1\n#pragma push_macro(\"a\")\n#undef a\na\n#pragma pop_macro(\"a\")\na":                    "a1",
		"#if 0\n#if 1\na\n#else\nb\n#endif\n#else\nc\n#endif":                                                 "c",
	} {
		tokens, err := preprocess(source)
		if got := strings.ReplaceAll(spellTokens(tokens), " ", ""); err != nil || got != want {
			t.Errorf("%q gives %s, %v; want %s", source, got, err, want)
		}
	}
	if _, err := preprocess("#define d(x) x x x x x x x x\nd(d(d(d(d(d(d(d(d(d(d(d(1))))))))))))"); err == nil {
		t.Error("8^12 tokens are accepted")
	}
}

func TestPlainSubscriptsAreNeitherCheckedNorAwaited(t *testing.T) {
	q := cltest.Queue(t)
	x, y := cltest.Keep(cl.NewBuffer[int32](q.Context(), 16))(t), cltest.Keep(cl.NewBuffer[int32](q.Context(), 8))(t)
	z := cltest.Keep(cl.NewBuffer[int32](q.Context(), 16))(t)
	spec := Spec{Args: "int *y, const int *x, int *z, int m", Preamble: `#define X x[i]
constant int table[2] = {1, 2};
int look(int v) { return table[v & 1]; }
int get(global const int *p, long k) { return p[k]; }`}
	for operation, want := range map[string]bool{
		"y[i] += look(x[i]) * X & i; if (x) atomic_inc(&y[i])":                                               false,
		"const long j = 2 * i; int t[2] = {*x, get(x, i)}; y[i] = x[j + 1] - x[n - 1 - i] + x[i % 3] + t[1]": false,
		"int j; for (j = 0; j < m; j++) y[i] += x[i * m + j]":                                                false,
		"for (int j = 0; j <= m; j++) y[i] += x[i * m + j]":                                                  true,
		"for (int j = 0; j < m; j++) { j += m; y[i] += x[i * m + j]; }":                                      true,
		"int j; for (j = 0; j < m; j++); y[i] = x[i * m + j]":                                                true,
		"for (int j = 1; j < m; j++) z[i * m + j] += z[i * m + j - 1]":                                       false,
		"for (int j = i * m; j < (i + 1) * m; j++) z[j]++":                                                   false,
		"for (int j = 1; j < m; j++) z[j * n + i] += z[(j - 1) * n + i]":                                     false,
		"for (int j = 0; j < m; j++) z[j * (n - 1) + i]++":                                                   true,
		"#pragma clove nobounds\ny[i] = x[x[i]]":                                                             false,
		"#pragma clove nobounds\ny[x[i]]++":                                                                  true,
		"#pragma clove nobounds\n#pragma clove disjoint\ny[x[i]] += y[x[i] + 1]":                             false,
		"y[2 * i / 2] += 1":       true,
		"y[n - 1 - i]++":          false,
		"y[i] = x[2 * i + 2]":     true,
		"y[i] = i ? x[i - 1] : 0": true,
	} {
		k := cltest.Keep(NewElementwise(q, spec, operation))(t)
		err := k.program.run([]any{y, x, z, 2}, true, func(c *call) error {
			if c.mayFail != want || c.variant.checked != want || !want && len(c.scratch) > 0 {
				t.Errorf("%s: waits is %t, with %+v and %d temporaries", operation, c.mayFail, c.variant, len(c.scratch))
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

// FuzzStudy checks that any text can be preprocessed, analyzed and given checks whose brackets are paired.
func FuzzStudy(f *testing.F) {
	f.Add("#define AT(a, ...) a[__VA_ARGS__]\ntypedef struct { int v[2]; } s; int get(global int *p, int k) { return *(p + k); }",
		"for (int j = 0, t[2]; j < 2; j++) AT(x, i + j) = t[j] + get(&x[1], j) + vload2(j, x).x + ((global s *)x)->v[j]")
	f.Add("#ifdef A\n#else\n#define S(a) #a a##a\n#endif", "do atomic_inc(x++); while (S(x)[i]); if (x) *x = sizeof *x; else x[i] = x[n - 1]")
	f.Fuzz(func(t *testing.T, preamble, operation string) {
		p := &program{neighbours: make([]*ownElement, 1), claims: make([]*claims, 1)}
		p.Params = []param{{Name: "x", Type: "int", Pointer: true}}
		tokens, err := preprocess("#line 1 \"snippet\"\ntypedef int clove_param0;\n" + preamble + "\n;void clove_store(CLOVE_PARAMS) {" +
			"global clove_param0* x = (global clove_param0*)(clove_arg0 + clove_arg0_offset); const long i = clove_start, n = clove_length;\n" + operation + "\n;}")
		c, paired := pairBrackets(tokens)
		if err != nil || !paired {
			return
		}
		p.usage = analyze(c, p.Params)
		for _, a := range p.usage.accesses {
			if a.limits != nil {
				a.limits.over(inputs{interval{0, 9}, 10, make([][]byte, 1)})
			}
		}
		if text := string(p.checkedCode()); !strings.ContainsAny(preamble+operation, "\"'#%\\") && strings.Count(text, "(") != strings.Count(text, ")") {
			t.Fatalf("the checks unpair the brackets:\n%s", text)
		}
	})
}
