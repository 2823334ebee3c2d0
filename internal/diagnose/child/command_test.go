package child

import (
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"
	"testing"
)

func TestOnlyTheCommandOfTheSameVersionIsChosen(t *testing.T) {
	command := func(version string, settings ...debug.BuildSetting) *debug.BuildInfo {
		return &debug.BuildInfo{Path: commandPath, Main: debug.Module{Path: module, Version: version}, Settings: settings}
	}
	user := func(version string, replace *debug.Module) *debug.BuildInfo {
		return &debug.BuildInfo{Path: "app", Deps: []*debug.Module{{Path: module, Version: version, Replace: replace}}}
	}
	files := map[string]*debug.BuildInfo{
		"same": command("v1.2.0"), "older": command("v1.1.0"), "edited": command("v1.2.0+dirty"), "devel": command("(devel)"),
		"static":   command("v1.2.0", debug.BuildSetting{Key: "-tags", Value: "netgo,noopencl"}),
		"narrow":   command("v1.2.0", debug.BuildSetting{Key: "GOARCH", Value: "386"}),
		"namesake": user("v1.2.0", nil),
	}
	read := func(path string) (*debug.BuildInfo, error) {
		if files[path] == nil {
			return nil, fs.ErrInvalid
		}
		return files[path], nil
	}
	for _, c := range []struct {
		own            *debug.BuildInfo
		programs, want string
	}{
		{user("v1.2.0", nil), "script namesake older edited static narrow same", "same <nil>"},
		{user("v1.2.0", nil), "script namesake", `not installed; install it with "go install ` + commandPath + `@v1.2.0"`},
		{user("v1.2.0", nil), "older edited static narrow", "another version or build"},
		{user("v1.2.0", &debug.Module{Path: "example.com/fork", Version: "v1.2.0"}), "same", "another version or build"},
		{user("v1.2.0", &debug.Module{Path: "../clove", Version: "(devel)"}), "same devel", "has no version"},
		{files["edited"], "edited", "has no version"},
		{nil, "same", "has no version"},
	} {
		path, err := findCommand(c.own, strings.Fields(c.programs), read)
		if got := fmt.Sprintf("%s %v", path, err); !strings.Contains(got, c.want) {
			t.Errorf("among %s: got %q, want %q", c.programs, got, c.want)
		}
	}
}
