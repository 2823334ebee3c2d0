package gogen

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/internal/gogen/stamp"
	"github.com/clove/clove/nd"
)

// Each kernel package uses one callee, so that one program can show many changes.
var staleCases = []struct{ name, callee, old, new, want string }{
	{"function", "func Scale(x int32) int32 { return 2 * x }", "2 * x", "3 * x", "func Scale has changed"},
	{"constant", "const k = 2\nfunc Scale(x int32) int32 { return k * x }", "= 2", "= 3", "const k has changed"},
	{"method", "type n int32\nfunc (x n) twice() n { return x + x }\nfunc Scale(x int32) int32 { return int32(n(x).twice()) }", "x + x", "x * x", "func twice has changed"},
	{"types", "type n int32\nfunc Scale(x int32) int32 { return int32(n(x) * 2) }", "n int32", "n int8", "type n has changed"},
	{"table", "var t = [...]int32{0, 2, 4, 6}\nfunc Scale(x int32) int32 { return t[x] }", ", 4, 6", "", "var t has changed"},
	{
		"assigned", "var t = []struct{ on bool; _ int8; z complex64; v int32 }{1: {v: 2, z: 0.1i}, {on: true, v: 4}}\nfunc Scale(x int32) int32 { return t[x].v }\nfunc init() {}",
		"init() {}", "init() { t[2].v++ }", "changed the table inner.t",
	},
	{"imports", "import d \"example.com/outside/two\"\nfunc Scale(x int32) int32 { return d.K * x }", "/two", "/three", "the import of example.com/outside/two has changed"},
	{"replaced", "import \"example.com/local.v2\"\nfunc Scale(x int32) int32 { return local.Scale(x) }", "", "", "package example.com/local.v2/internal/deep.er: const K has changed"},
	{"published", "import \"example.com/published\"\nfunc Scale(x int32) int32 { return published.K * x }", "", "", "from example.com/published@v1.0.0, and the program has example.com/published@v1.1.0"},
	{"lost", "func Scale(x int32) int32 { return 2 * x }", "", "", "lacks the file " + stamp.SourceFile},
	{"layout", "func Scale(x int32) int32 { return 2 * x }", "func", "import _ \"math\"\n\nvar Other = 1\n\n// A comment.\nfunc", "[2 4] <nil> false"},
}

const staleKernel = `package kernel

import "example.com/outside/NAME/inner"

//clove:func
func F(x int32) int32 { return inner.Scale(x) }
`

const staleMain = `package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/clove/clove/nd"
IMPORTS)

func main() {
	dev, err := nd.Open("")
	if err != nil {
		panic(err)
	}
	x := nd.Arange(nd.Int32, 1, 3, 1)
	for _, e := range []nd.Expr{CALLS} {
		values, err := nd.Get[int32](context.Background(), dev, e)
		fmt.Println(values, err, errors.Is(err, nd.ErrStale))
	}
}
`

const staleTest = `package kernel

import "testing"

func TestErr(t *testing.T) { t.Log(FExpr(1).Err()) }
`

// publish adds a version of the module example.com/published to a folder that GOPROXY can name.
func publish(t *testing.T, proxy, version, source string) {
	const module = "module example.com/published\n"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": module, "k.go": source} {
		file, err := w.Create("example.com/published@" + version + "/" + name)
		check(t, err)
		_, err = file.Write([]byte(text))
		check(t, err)
	}
	check(t, w.Close())
	for suffix, text := range map[string]string{".mod": module, ".info": `{"Version":"` + version + `"}`, ".zip": archive.String()} {
		writeFile(t, proxy, "example.com/published/@v/"+version+suffix, text)
	}
}

func TestChangeInAnotherPackageIsCaughtAtRunTime(t *testing.T) {
	files := map[string]string{
		"two/k.go": "package two\nconst K = 2\n", "three/k.go": "package three\nconst K = 3\n",
		"local/go.mod":                "module example.com/local.v2\n",
		"local/scale.go":              "package local\nimport \"example.com/local.v2/internal/deep.er\"\nfunc Scale(x int32) int32 { return deep.K * x }\n",
		"local/internal/deep.er/k.go": "package deep\nconst K = 2\n",
	}
	var imports, calls string
	for _, c := range staleCases {
		files[c.name+"/kernel.go"] = strings.ReplaceAll(staleKernel, "NAME", c.name)
		files[c.name+"/inner/inner.go"] = "package inner\n" + c.callee + "\n"
		imports, calls = imports+c.name+" \"example.com/outside/"+c.name+"\"\n", calls+c.name+".FExpr(x), "
	}
	files["main.go"] = strings.NewReplacer("IMPORTS", imports, "CALLS", calls).Replace(staleMain)
	files["published/kernel_test.go"] = staleTest
	dir, proxy := writeModule(t, files), t.TempDir()
	publish(t, proxy, "v1.0.0", "package published\nconst K = 2\n")
	publish(t, proxy, "v1.1.0", "package published\nconst K = 3\n")
	// That module is kept out of the usual cache. Those that Clove needs stay there, where they are already built.
	const replacement = "{{with .Module}}{{if and .Version (not .Replace)}}-replace={{.Path}}={{.Dir}}{{end}}{{end}}"
	for line := range strings.Lines(goCommand(t, dir, "list", "-deps", "-f", replacement, modulePath+"/nd")) {
		goCommand(t, dir, "mod", "edit", strings.TrimSpace(line))
	}
	usual := filepath.Join(strings.TrimSpace(goCommand(t, dir, "env", "GOMODCACHE")), "cache", "download")
	folderURL := func(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }
	t.Setenv("GOPROXY", folderURL(proxy)+","+folderURL(usual))
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-mod=mod -modcacherw")
	t.Setenv("GONOSUMDB", "example.com")
	goCommand(t, dir, "mod", "edit", "-require=example.com/local.v2@v0.0.0", "-replace=example.com/local.v2=./local", "-require=example.com/published@v1.0.0")

	outputs, err := Generate(t.Context(), dir, "./...")
	check(t, err)
	for _, o := range outputs {
		check(t, o.Write())
	}
	if got, want := goCommand(t, dir, "run", "-ldflags=-w", "."), strings.Repeat("[2 4] <nil> false\n", len(staleCases)); got != want {
		t.Fatalf("before any change the program prints\n%s", got)
	}

	for _, c := range staleCases {
		name := c.name + "/inner/inner.go"
		writeFile(t, dir, name, strings.Replace(files[name], c.old, c.new, 1))
	}
	writeFile(t, dir, "local/internal/deep.er/k.go", "package deep\nconst K = 3\n")
	goCommand(t, dir, "mod", "edit", "-require=example.com/published@v1.1.0")
	check(t, os.Remove(filepath.Join(dir, "lost", "inner", stamp.SourceFile)))
	lines := strings.Split(goCommand(t, dir, "run", "-ldflags=-w", "."), "\n")
	for i, c := range staleCases {
		stale := strings.Contains(lines[i], nd.ErrStale.Error()) && strings.HasSuffix(lines[i], " true")
		if !strings.Contains(lines[i], c.want) || stale != (c.name != "layout") {
			t.Errorf("%s: got %s, want %s", c.name, lines[i], c.want)
		}
	}
	if out := goCommand(t, dir, "test", "-v", "-vet=off", "-ldflags=-w", "./published"); !strings.Contains(out, "the program has example.com/published@v1.1.0") {
		t.Errorf("a test, which has no record of its modules, prints\n%s", out)
	}
}

func TestSourceFileServesEveryPackageThatUsesIt(t *testing.T) {
	dir := writeModule(t, map[string]string{
		"f.go": callerSource, "callee/g.go": calleeSource, "callee/unused.go": "package callee\n",
		"callee/h.go": "package callee\nfunc H(x int32) int32 { return x }\n",
		"other/f.go":  strings.Replace(callerSource, "callee.G", "callee.H", 1),
	})
	wantEmbedded := func(folder, want string) {
		t.Helper()
		output := generate(t, filepath.Join(dir, folder))
		check(t, output.Write())
		text, err := os.ReadFile(filepath.Join(dir, "callee", stamp.SourceFile))
		if !output.Stale || err != nil || !strings.Contains(string(text), "//go:embed "+want+"\n") {
			t.Fatalf("stale: %v, %v, want %s in\n%s", output.Stale, err, want, text)
		}
	}
	wantEmbedded(".", `"g.go"`)
	wantEmbedded("other", `"g.go" "h.go"`)
	check(t, os.Rename(filepath.Join(dir, "callee", "g.go"), filepath.Join(dir, "callee", "renamed.go")))
	wantEmbedded(".", `"h.go" "renamed.go"`)
}
