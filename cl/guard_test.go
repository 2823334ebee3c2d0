package cl

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// A library's headers include each other freely, and trust their guards.
func TestGuardedHeadersDoNotMultiply(t *testing.T) {
	for _, form := range []string{
		"// about\n#ifndef H%d\n#define H%[1]d\n%s#endif // H\n",
		"#pragma once\n// %d\n%s",
		"#pragma once\n#ifndef H%d\n#define H%[1]d 1\n%s#endif",
	} {
		headers, includes := fstest.MapFS{}, ""
		for i := range 30 {
			body := includes + fmt.Sprintf("int f%d(void);%1000s\n", i, "")
			headers[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, form, i, body)}
			includes = fmt.Sprintf("#include <%d>\n", i) + includes
		}
		x, err := expand(includes, newRecipe([]BuildOption{Include(headers)}))
		if err != nil {
			t.Fatalf("%q: %v", form, err)
		}
		if n := strings.Count(x.text.String(), "int f"); n != len(headers) {
			t.Errorf("%q: %d headers were written %d times", form, len(headers), n)
		}
	}
}

func TestHeaderIsWrittenAgainWhereItMayCount(t *testing.T) {
	headers := fstest.MapFS{}
	for name, text := range map[string]string{
		"guarded":  "#ifndef G\n#define G\n@\n#endif",
		"outer":    "#ifndef O\n#define O\n#include <guarded>\n#endif",
		"bare":     "@",
		"tail":     "#ifndef G\n#define G\n#endif\n@",
		"middle":   "#ifndef G\n#define G\n#endif\n@\n#if A\n#endif",
		"else":     "#ifndef G\n#define G\n#else\n@\n#endif",
		"reopened": "#ifndef G\n#define G\n@\n#undef G\n#endif",
		"maybe":    "#if A\n#pragma once\n#endif\n@",
	} {
		headers[name] = &fstest.MapFile{Data: []byte(text)}
	}
	sources := []string{
		"#if A\n#include <guarded>\n#endif\n#include <guarded>",
		"#ifdef A\n#include <guarded>\n#else\n#include <guarded>\n#endif",
		"#include <guarded>\n#undef G\n#include <guarded>",
		"#define O\n#include <outer>\n#include <guarded>",
	}
	for _, name := range []string{"bare", "tail", "middle", "else", "reopened", "maybe"} {
		sources = append(sources, strings.Repeat("#include <"+name+">\n", 2))
	}
	for _, source := range sources {
		x, err := expand(source, newRecipe([]BuildOption{Include(headers)}))
		if err != nil {
			t.Fatal(err)
		}
		if n := strings.Count(x.text.String(), "@"); n != 2 {
			t.Errorf("%q has its header %d times, want 2", source, n)
		}
	}
}

// The compiler must see both, to report the clash.
func TestTwoStructsOfOneNameAreBothDeclared(t *testing.T) {
	x, err := expand("", newRecipe([]BuildOption{Struct[struct{ A int32 }]("s"), Struct[struct{ B int32 }]("s")}))
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(x.text.String(), "typedef struct"); n != 2 {
		t.Errorf("got %d declarations, want 2", n)
	}
}
