package clove_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/clove/clove"

// layers lists the folders from the top down. A package may import only from its own layer
// and those below. A folder's entry covers those within it.
var layers = [][]string{
	{"", "cmd", "docs", "examples", "scripts", "internal/translate/speed", "internal/load", "internal/programs"},
	{"formula", "check", "internal/capture", "internal/doctor", "internal/selftest"},
	{"npy", "stream", "gonummat", "random", "special", "kernel", "raster", "split", "internal/streamed", "internal/remotetest", "internal/ndtest"},
	{"nd"},
	{"internal/translate"},
	{"internal/host", "internal/device", "internal/chunked"},
	{"internal/engine", "internal/skeleton", "internal/clib"},
	{"internal/plan", "internal/scaled"},
	{"internal/graph", "internal/bridge", "internal/cltest"},
	{"cl"},
	{"internal/opencl", "internal/cdecl", "internal/profile", "internal/cmath", "internal/atomicfile", "internal/child", "internal/stamp", "kmath"},
	{"internal/testdriver"},
}

func layerOf(path string) int {
	folder := strings.TrimPrefix(strings.TrimPrefix(path, module), "/")
	return slices.IndexFunc(layers, func(layer []string) bool {
		return slices.ContainsFunc(layer, func(entry string) bool { return strings.HasPrefix(folder+"/", entry+"/") })
	})
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyNeed(t *testing.T) {
	driver := []string{module, "github.com/ebitengine/purego", "golang.org/x/sys"}
	for folder, allowed := range map[string][]string{
		"./cl": driver,
		"./nd": append(driver, "golang.org/x/sync", "github.com/x448/float16", "gonum.org/v1/gonum"),
	} {
		for _, path := range goList(t, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", folder) {
			if !slices.Contains(allowed, path) {
				t.Errorf("%s links %s", folder, path)
			}
		}
	}
}
