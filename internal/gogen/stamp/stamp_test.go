package stamp

import (
	"strings"
	"testing"
)

const source = `package p

//clove:func
func f(x int) int {
	return 100 / x
}
`

func last(text string) Decl {
	decls := Scan("f.go", []byte(text))
	return decls[len(decls)-1]
}

func TestSumFollowsMeaningAndNotLayout(t *testing.T) {
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"\n", "\r\n", true},
		{"package", "\ufeffpackage", true},
		{"\treturn", "\t// A comment.\n\n    return", true},
		{"//clove", "var other = 1\n\n//clove", true},
		{"}\n", "}", true},
		{"100", "1000", false},
		{"/ x", "% x", false},
		{"//clove:func", "//clove:func\n//clove:nobounds", false},
	} {
		if same := last(strings.ReplaceAll(source, c.old, c.new)).Sum == last(source).Sum; same != c.same {
			t.Errorf("after %q became %q, the sum is the same: %t, want %t", c.old, c.new, same, c.same)
		}
	}
}

func TestPlaceFollowsItsToken(t *testing.T) {
	const slash = 11
	message := "{a} at " + Place(last(source).Sum, slash)
	moved := last(strings.Replace(source, "\treturn", "\n\n\treturn", 1))
	if got, want := Resolve(message, map[string]Decl{moved.Sum: moved}), "{a} at f.go:7"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(source)
	f.Add("package p; ) ( `")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, decl := range Scan("f.go", []byte(text)) {
			if decl.Tokens[0].Offset < end {
				t.Fatalf("a declaration starts at %d, inside the one that ends at %d", decl.Tokens[0].Offset, end)
			}
			end = decl.Tokens[len(decl.Tokens)-1].Offset
		}
	})
}
