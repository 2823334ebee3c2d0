package main

import (
	"os"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

const script = `#!/usr/bin/env python3
"""Doubles x, n times."""
import numpy as np

def twice(a):  # é
    return a + a

for _ in range(n):
    x = twice(x)

np.sum(x)
`

func TestEvalReadsAScriptAsEditorsSaveIt(t *testing.T) {
	evalFolder(t)
	for name, text := range map[string]string{
		"unix": script, "windows": "\uFEFF" + strings.ReplaceAll(script, "\n", "\r\n"), "mac": strings.ReplaceAll(script, "\n", "\r"),
		"tabs": strings.ReplaceAll(script, "    ", "\t"), "latin": strings.ReplaceAll(script, "é", "\xe9"),
		"pasted": strings.ReplaceAll(script, "    ", "\u00a0 \u00a0 "), "unended": strings.TrimSpace(script),
	} {
		ndtest.Check(t, os.WriteFile(name, []byte(text), 0o600))
		if got := evalOnHost("-f", name, "x=x.npy", "n=17"); got.stdout != "786432.0\n" || strings.Contains(got.stderr, "\r") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestEvalSaysWhatIsWrongWithAScript(t *testing.T) {
	evalFolder(t)
	ndtest.Check(t, os.WriteFile("s.py", []byte(script), 0o600))
	for cause, args := range map[string][]string{
		`s.py: formula: line 8, column 16: unknown name "n"`: {"--file", "s.py", "x=1"},
		"x.npy is not text": {"-f", "x.npy"}, "open none.py": {"-f", "none.py"}, "give a formula": {},
		"is not NAME=FILE": {"-f", "s.py", "sum(x)"},
	} {
		if got := evalOnHost(args...); got.status == exitSuccess || !strings.Contains(got.stderr, cause) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}

func TestALoopsProgressIsDrawnAndErased(t *testing.T) {
	for _, total := range []int{4, -1} {
		var screen strings.Builder
		show := (&progress{terminal: &screen}).looping(0)
		if show(1, total); !strings.Contains(screen.String(), "pass 2") || strings.Contains(screen.String(), "25%") != (total == 4) {
			t.Errorf("drew %q", screen.String())
		}
		show(total, total)
		if lines := strings.Split(strings.TrimRight(screen.String(), "\r"), "\r"); strings.TrimSpace(lines[len(lines)-1]) != "" {
			t.Errorf("left %q on the screen", screen.String())
		}
	}
}
