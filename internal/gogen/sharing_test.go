package gogen

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const sharingPrelude = `package p

type grid struct{ W, H int32 }

func (g *grid) at(x, y int) int { return y*int(g.W) + x }

type body struct{ Place, Speed float32 }

func (b *body) push(by float32) { b.Speed += by }

func bump(p *int32)             { *p++ }
func bumpAt(s []int32, k int32) { s[k] += 2 }
func cell(row, n, k int) int    { return row*n + k }
func split(i, n int) (int, int) { return i % n, i / n }

func add[T int32 | float32](s []T, k int, v T) { s[k] += v }

func reverse(s []int32) {
	for i, j := 0, len(s)-1; i < j; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

var class = [4]int32{0, 0, 1, 1}
`

const sharingSignature = "(i, n, m int, g grid, idx []int32, bytes []uint8, x, y []float32, out []int32, rows [][4]int32, bodies []body)"

// Each case is the body of an index function with that signature, and either the condition under which
// its calls run at the same time, or a part of the refusal that must point at the ».
var sharingCases = []struct{ source, want string }{
	{"»out[idx[i]] += 1", "kmath.AtomicAdd"},
	{"»out[idx[i]]++", "kmath.AtomicAdd"},
	{"»y[idx[i]] -= x[i]", "nd.SumByKey"},
	{"»out[idx[i]] = out[idx[i]] + 1", "kmath.AtomicAdd"},
	{"k := idx[i]; old := out[k]; sum := old + 1; »out[k] = sum", "kmath.AtomicAdd"},
	{"»out[idx[i]] = max(out[idx[i]], int32(i))", "AtomicMax"},
	{"if k := bytes[i] % 4; int32(i) < out[k] { »out[k] = int32(i) }", "AtomicMin"},
	{"p := &out[idx[i]]; »*p |= 1", "kmath.AtomicAdd"},
	{"rest := out[1:]; »rest[idx[i]]++", "kmath.AtomicAdd"},
	{"b := bodies[idx[i]]; b.Speed++; »bodies[idx[i]] = b", "nd.SumByKey"},
	{"»out[int(x[i]*10)]++", "kmath.AtomicAdd"},
	{"»out[class[i&3]]++", "kmath.AtomicAdd"},
	{"»y[0] += x[i]", "nd.SumByKey"},
	{"»out[n]++", "kmath.AtomicAdd"},
	{"»out[i/2]++", "kmath.AtomicAdd"},
	{"»out[i&7]++", "kmath.AtomicAdd"},
	{"»y[i/n] += x[i]", "nd.SumByKey"},
	{"»rows[idx[i]][2]++", "kmath.AtomicAdd"},
	{"for k := range n { »y[k] += x[i*n+k] }", "nd.SumByKey"},
	{"for k := idx[i]; k < idx[i+1]; k++ { »y[idx[k]] += x[k] }", "nd.SumByKey"},
	{"bump(&out[idx[i]])", "prelude.go:11:"},
	{"bumpAt(out, idx[i])", "prelude.go:12:"},
	{"bodies[idx[i]].push(1)", "prelude.go:9:"},
	{"add(y, 0, x[i])", "nd.SumByKey"},

	{"out[idx[i]] = int32(i)", "true"},
	{"out[0] = 1; y[idx[i]] = x[idx[i]] + x[0]", "true"},
	{"kmath.AtomicAdd(&out[idx[i]], 1)", "true"},
	{"out[i] += idx[idx[i]]; y[i] = y[i]*2 + 1", "true"},
	{"out[len(out)-1-i]++", "true"},
	{"j := int32(i); j += 3; out[j]++", "true"},
	{"out[2*i]++; out[2*i+1] += out[2*i]", "true"},
	{"out[2*i+2] = out[2*i+1] + out[2*i+3]", "true"},
	{"for k := range n { y[i*n+k] += x[k] }", "true"},
	{"for k := n - 1; k >= 0; k -= 2 { y[cell(i, n, k)] += y[i*n+n-1-k] }", "true"},
	{"for k := 1; k < n; k++ { y[i*n+k] += y[i*n+k-1] }", "true"},
	{"for k := i * n; k < min((i+1)*n, len(y)); k++ { y[k] *= 2 }", "true"},
	{"for k := range int(g.W) { y[g.at(k, i)]++ }", "true"},
	{"row := y[i*n : (i+1)*n]; for k := range row { row[k] /= row[0] }", "{0} >= 1"},
	{"own := out[i*n:][:n]; for _, k := range idx { own[k]++ }", "true"},
	{"for _, b := range bytes { out[i<<8+int(b)]++ }", "true"},
	{"reverse(out[i*n : i*n+n]); reverse(rows[i][1:])", "true"},
	{"copy(out[8*i:8*i+4], out[8*i+4:8*i+8])", "true"},
	{"rows[i][idx[i]]++; bump(&out[i]); add(y, i, 1)", "true"},
	{"rows[i/4][i%4]++", "true"},
	{"for k := range bodies { bodies[i].push(bodies[k].Place) }", "true"},
	{"if i == 0 { out[0]++ }", "true"},
	{"y[i] = x[i]; if i == 0 { y[0] *= 2 }", "true"},
	{"if i == m { y[4*m+1]++ }; for k := range 4 { y[4*i+k]++ }", "true"},
	{"r, c := i/n+1, i%n+1; y[r*(n+2)+c] += x[i]", "{0} >= 1"},
	{"for k := range n { y[(i+1)*(n+2)+k+1]++ }", "true"},
	{"for j := i + 1; j < n; j++ { y[j*n+i] = y[i*n+j] }", "{0} + 1 >= {n}"},
	{"y[i]++; if i == 0 { y[1] *= 2 }", "1 >= {n}"},
	{"for s := idx; len(s) > 0; s = s[1:] { out[i] += s[0] }", "true"},
	{"var local [4]int32; local[idx[i]]++; bump(&local[0]); out[i] = local[1]", "true"},

	{"for k := range m { y[i*n+k]++ }", "{0} >= {1}"},
	{"for k := range m { y[k*n+i]++ }", "{0} >= {n}"},
	{"for k := i; k < len(y); k += n { y[k]++ }", "{0} >= {n}"},
	{"y[i] += y[i+n]", "({0} >= {n} || 0 >= {0} + {n})"},
	{"y[i*n]++", "{0} >= 1"},
	{"a, b := split(i, n); y[b*n+a]++", "{0} >= 1"},
	{"y[(i+1)%n]++", "{0} >= {n}"},

	{"out[i] += out[i+1]", "1 >= {n}"},
	{"for k := range n + 1 { y[i*n+k]++ }", "false"},
	{"for k := 0; k <= n; k++ { y[i*n+k]++ }", "false"},
	{"for k := 0; k < n; k++ { k += m; y[i*n+k]++ }", "false"},
	{"for k := idx[i]; k < idx[i+1]; k++ { y[k] *= 2 }", "false"},
	{"out[i+int(idx[i])]++", "false"},
	{"out[uint8(i)]++", "false"},
	{"j := i; if x[i] > 0 { j = 0 }; out[j]++", "false"},
	{"j := i; for range n { out[j]++; j = 0 }", "false"},
	{"j := int32(i); p := &j; *p = 0; out[j]++", "false"},
	{"j := int32(i); p := &j; j = 0; out[*p]++", "false"},
	{"j := i; switch m { case 1: j = 0; fallthrough; case 2: out[j]++ }", "false"},
	{"p := &out[i]; if m > 0 { p = &out[0] }; *p++", "false"},
	{"p := &rows[i][0]; if m > 0 { p = &out[0] }; *p++", "false"},
	{"out[i]++; kmath.AtomicAdd(&out[idx[i]], 1)", "false"},
	{"out[idx[i]] = out[idx[i+1]] + 1", "false"},
	{"reverse(out[i:])", "false"},
	{"//clove:disjoint\nout[idx[i]]++", "true"},
}

func TestCallsRunTogetherOnlyIfTheyShareNoElement(t *testing.T) {
	files := map[string]string{"prelude.go": sharingPrelude}
	places := make([]string, len(sharingCases))
	for i, c := range sharingCases {
		directive, body, found := strings.Cut(c.source, "\n")
		if !found {
			directive, body = "//", c.source
		}
		before, after, marked := strings.Cut(body, "»")
		name := fmt.Sprintf("case%d.go", i)
		files[name] = fmt.Sprintf("package p\nimport \"%s\"\n%s\n//clove:index\nfunc f%d%s {\n%s%s\n}\n", kmathPath, directive, i, sharingSignature, before, after)
		if marked {
			places[i] = fmt.Sprintf("%s:6:%d: ", name, len(before)+1)
		}
	}
	p, err := load(t.Context(), writeModule(t, files), []string{"."})
	check(t, err)
	for i, c := range sharingCases {
		u := newUnit(p, p.roots[0])
		decl := u.declAt(u.pkg.Types.Scope().Lookup(fmt.Sprint("f", i)).Pos()).(*ast.FuncDecl)
		var got condition
		refusal := attempt(func() { got = u.entry(decl, indexDirective, nil).independent })
		switch {
		case refusal != nil:
			refusal.Position.Filename = filepath.Base(refusal.Position.Filename)
			if text := refusal.Error(); !strings.HasPrefix(text, places[i]) || !strings.Contains(text, c.want) || !strings.Contains(text, "may share") {
				t.Errorf("%s: got %v, want %s", c.source, refusal, places[i]+c.want)
			}
		case string(got) != c.want && !slices.Contains(got.choices(), condition(c.want)):
			t.Errorf("%s: the calls run together if %s, want %s", c.source, got, c.want)
		case (got != always) != (len(u.notes) > 0):
			t.Errorf("%s: the notes are %q", c.source, u.notes)
		}
	}
}

// evaluate returns the value of an expression of integers, with 1 for true.
func evaluate(e ast.Expr, values map[string]int) int {
	truth := map[bool]int{true: 1}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return values[e.Name]
	case *ast.UnaryExpr:
		return -evaluate(e.X, values)
	case *ast.BasicLit:
		n, _ := strconv.Atoi(e.Value)
		return n
	case *ast.BinaryExpr:
		x := evaluate(e.X, values)
		if e.Op == token.LAND && x == 0 || e.Op == token.LOR && x == 1 {
			return x
		}
		switch y := evaluate(e.Y, values); e.Op {
		case token.ADD:
			return x + y
		case token.SUB:
			return x - y
		case token.MUL:
			return x * y
		case token.QUO:
			return x / y
		case token.REM:
			return x % y
		case token.GEQ:
			return truth[x >= y]
		default:
			return y
		}
	}
	panic(e)
}

func randomSubscript(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	text := pick("i", "i", "i", "i/n", "i%n", "(i-2)%n", "i/2", "i%3", "i/n/m") + pick("", "*2", "*3", "*n", "*n", "*m", "*n*m", "*(n+1)", "*(n+m)", "*(n-1)", "*-n")
	for range r.IntN(3) {
		text += pick(" + ", " + ", " - ") + pick("k", "k", "1", "2", "n", "i%n", "i/n", "k%2", "k/2", "i/n%m") + pick("", "", "", "*2", "*n", "*m")
	}
	return text
}

func TestNoProofThatCallsAreApartIsFalse(t *testing.T) {
	r, source := rand.New(rand.NewPCG(1, 2)), "package p\n"
	cases := make([][3]string, 600) // a loop's limit, what it writes, and what it reads
	for i := range cases {
		cases[i] = [3]string{[]string{"n", "m", "2", "n+1", "i"}[r.IntN(5)], randomSubscript(r), randomSubscript(r)}
		if i%3 > 0 {
			cases[i][2] = cases[i][1] + []string{"", "", " + 1", " - n"}[r.IntN(4)]
		}
		if i%50 == 0 { // triangles
			cases[i] = [3]string{"n-i-1", fmt.Sprintf("(i+k+%d)*n + i", i/50%3-1), fmt.Sprintf("i*n + i+k+%d", i/150-1)}
		}
		source += fmt.Sprintf("func f%d(i, n, m int, y []int) { for k := 0; k < %s; k++ { y[%s] = y[%s] + 1 } }\n", i, cases[i][0], cases[i][1], cases[i][2])
	}
	p, err := load(t.Context(), writeModule(t, map[string]string{"f.go": source}), []string{"."})
	check(t, err)
	parse := func(text string) ast.Expr {
		e, err := parser.ParseExpr(strings.NewReplacer("{0}", "n", "{1}", "m", "{n}", "calls").Replace(text))
		check(t, err)
		return e
	}
	proved := 0
	for i, c := range cases {
		u, got := newUnit(p, p.roots[0]), never
		// A function that is refused is never run in parallel.
		_ = attempt(func() { got = u.entry(u.pkg.Syntax[0].Decls[i].(*ast.FuncDecl), indexDirective, nil).independent })
		apart, limit, write, read := parse(string(got)), parse(c[0]), parse(c[1]), parse(c[2])
		for range 20 {
			sizes := []int{-3, -1, 1, 2, 3, 4, 7}
			values := map[string]int{"true": 1, "n": sizes[r.IntN(7)], "m": sizes[r.IntN(7)], "calls": 2 + r.IntN(12)}
			if evaluate(apart, values) == 0 {
				continue
			}
			proved++
			writers, readers := map[int][]int{}, map[int][]int{}
			for values["i"] = 0; values["i"] < values["calls"]; values["i"]++ {
				for values["k"] = 0; values["k"] < evaluate(limit, values); values["k"]++ {
					to, from := evaluate(write, values), evaluate(read, values)
					writers[to], readers[from] = append(writers[to], values["i"]), append(readers[from], values["i"])
				}
			}
			for element, calls := range writers {
				if all := slices.Concat(calls, readers[element]); len(readers[element]) > 0 && slices.Min(all) != slices.Max(all) {
					t.Fatalf("%q is apart if %s, but with %v the calls %v meet at %d", c, got, values, all, element)
				}
			}
		}
	}
	if proved < 1000 {
		t.Errorf("only %d runs were proved apart, which tests too little", proved)
	}
}

func TestAnyCodeOfTheSubsetCanBeTraced(t *testing.T) {
	var seeds []int
	marked := "package main\n"
	for seed := range 40 {
		seeds = append(seeds, seed)
		marked += fmt.Sprintf("//clove:index\nfunc f%d(i int, y []uint64) { y[i] += p%[1]d(y[i], uint64(i)) }\n", seed)
	}
	p, err := load(t.Context(), writeModule(t, map[string]string{"programs.go": randomPrograms(seeds, []uint64{0, 0}), "f.go": marked}), []string{"."})
	check(t, err)
	entries, refusals := newUnit(p, p.roots[0]).entries()
	if len(refusals) > 0 {
		t.Fatal(refusals[0])
	}
	for _, e := range entries {
		if e.independent != always {
			t.Errorf("the calls of %s run together if %s", e.fn.Name(), e.independent)
		}
	}
}

func TestNotesSayWhatToChange(t *testing.T) {
	for body, want := range map[string]string{
		"for k := range width { y[i*stride+k]++ }": "run one at a time unless stride >= width",
		"y[i] += y[i+len(y)/2]":                    "(len(y)) / (2)) >= calls",
		"y[i] = math.Exp(y[i])":                    "kmath.Exp is right",
		"y[i] = math.Log(y[i])":                    "kmath.Log is right",
	} {
		source := "package p\nimport \"math\"\nvar _ = math.Pi\nfunc f(i, stride, width int, y []float64) { " + body + " }\n"
		p, err := load(t.Context(), writeModule(t, map[string]string{"f.go": source}), []string{"."})
		check(t, err)
		u := newUnit(p, p.roots[0])
		u.entry(u.pkg.Syntax[0].Decls[2].(*ast.FuncDecl), indexDirective, nil)
		if len(u.notes) != 1 || !strings.Contains(u.notes[0], want) {
			t.Errorf("%s: the notes are %q, want %q", body, u.notes, want)
		}
	}
}
