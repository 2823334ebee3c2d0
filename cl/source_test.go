package cl

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// Every line that has an @ must stand at the place that #line gives it.
func FuzzExpandKeepsLineNumbers(f *testing.F) {
	f.Add("#include \"h\"\n@\n#else\n@", "#pragma once\n#include <h>\n")
	f.Add("/*\n#include <h>\n*/ @\n#include \\\n<h> /* a\nb */\n@", "'\\")
	f.Add("\"a//\" @ // \\\n#include <h>\r@", "#include X")
	f.Fuzz(func(t *testing.T, source, header string) {
		if strings.Contains(source+header, "line") || strings.Contains(header, "@") || namesAbsolutePath(source+header) {
			t.Skip()
		}
		x, err := expand(source, newRecipe([]BuildOption{Include(fstest.MapFS{"h": {Data: []byte(header)}})}))
		if err != nil {
			return
		}
		text := x.text.String()
		for i, line := range strings.Split(text, "\n") {
			if !strings.Contains(line, "@") || strings.HasPrefix(line, "#error") {
				continue
			}
			file, n := userPlace(text, "", i+1)
			if lines := x.files[file]; n > len(lines) || lines[n-1] != line {
				t.Fatalf("%q is placed at %s:%d in\n%s", line, file, n, text)
			}
		}
	})
}

// namesAbsolutePath keeps the fuzzer away from the files of the machine.
func namesAbsolutePath(text string) bool {
	text = strings.ReplaceAll(lineEnds.Replace(text), "\\\n", "")
	return strings.Contains(text, `"/`) || strings.Contains(text, "</")
}

func FuzzDiagnostics(f *testing.F) {
	f.Add("a.cl:1:3: error: bad\ninput.cl:2:99: note: here")
	f.Add("error: a.cl:1:2 <Spelling=b.h:9:9>: bad")
	p := &Program{context: &Context{devices: []*Device{{}}}, origin: origin{source: "#line 1 \"a.cl\"\né x", files: map[string][]string{"a.cl": {"é x"}}}}
	f.Fuzz(func(t *testing.T, log string) {
		for _, d := range p.diagnostics(log) {
			if !strings.Contains(d.String(), d.Message) || !strings.Contains(log, d.Message) {
				t.Errorf("%q became %q", log, d)
			}
		}
	})
}

func TestHeadersThatMultiplyAreRefused(t *testing.T) {
	headers := fstest.MapFS{"40": {Data: []byte(strings.Repeat("x", 1<<16))}}
	for i := range 40 {
		headers[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "#include <%d>\n#include <%[1]d>", i+1)}
	}
	if _, err := expand("#include <0>", newRecipe([]BuildOption{Include(headers)})); err == nil || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("got %v", err)
	}
}
