package kernel

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/driver/cdecl"
)

func spell(params []param) string {
	var list []string
	for _, p := range params {
		t := p.Type
		if p.Const {
			t = "const " + t
		}
		if p.Pointer {
			t = "global " + t + "*"
		}
		list = append(list, t+" "+p.Name)
	}
	return strings.Join(list, ", ")
}

func TestArgumentListsAsPeopleWriteThem(t *testing.T) {
	for list, want := range map[string]string{
		"":                "",
		" \n":             "",
		"float a,float*x": "float a, global float* x",
		"  __global const float * restrict x,\r\n": "global const float* x",
		"unsigned int n /* a, b */, struct p q[]":  "unsigned int n, global struct p* q",
		"float * const x, const int k":             "global float* x, int k",
	} {
		if params, err := parseParams(list); err != nil || spell(params) != want {
			t.Errorf("%q gives %q, %v; want %q", list, spell(params), err, want)
		}
	}
	for list, cause := range map[string]string{
		"float": "one type and one name", "int a,,int b": "argument 2", "int **p": "pointer to a pointer", "int i": "taken",
		"int a, int a": "twice", "local int *p": "local memory", "int a) {": `")"`, "int a; int b": `";"`,
		"float *x float *y": "comma",
	} {
		if _, err := parseParams(list); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want an error with %q", list, err, cause)
		}
	}
}

// FuzzParseParams checks that only identifiers pass, and that what passes reads back the same.
func FuzzParseParams(f *testing.F) {
	f.Add("float a, __global const unsigned int *x // y\n, struct p q[]")
	f.Fuzz(func(t *testing.T, list string) {
		params, err := parseParams(list)
		if err != nil {
			return
		}
		for _, p := range params {
			words := append(strings.Fields(p.Type), p.Name)
			if !strings.HasPrefix(list[p.At:], words[0]) || slices.ContainsFunc(words, func(w string) bool { return !cdecl.IsIdentifier(w) }) {
				t.Fatalf("%q gives %+v", list, p)
			}
		}
		if again, err := parseParams(spell(params)); err != nil || spell(again) != spell(params) {
			t.Fatalf("%q reads back as %q, %v", spell(params), spell(again), err)
		}
	})
}
