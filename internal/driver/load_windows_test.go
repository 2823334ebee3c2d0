//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/windows/registry"
)

func TestNoLibraryIsLoadedFromTheWorkingDirectory(t *testing.T) {
	library, err := os.ReadFile(filepath.Join(os.Getenv("SystemRoot"), "System32", "version.dll"))
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	t.Chdir(work)
	if err := os.WriteFile("planted.dll", library, 0o644); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"planted.dll", `.\planted.dll`, work[:2] + "planted.dll"} {
		if _, err := openLibrary(name); err == nil {
			t.Errorf("%s was loaded", name)
		}
	}
	if _, _, err := OpenDriver("version.dll"); !errors.Is(err, ErrNotDriver) {
		t.Errorf("a system library: got %v", err)
	}
}

func TestRegistryEntriesAreRead(t *testing.T) {
	path := fmt.Sprintf(`Software\clove-test-%d`, os.Getpid())
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.ALL_ACCESS)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(key.Close(), registry.DeleteKey(registry.CURRENT_USER, path)) })
	if err := errors.Join(key.SetDWordValue(`C:\on.dll`, 0), key.SetDWordValue(`C:\off.dll`, 1), key.SetStringValue(`C:\text.dll`, "0")); err != nil {
		t.Fatal(err)
	}
	got := map[string]error{}
	for _, r := range readVendorsKey(registry.CURRENT_USER, path) {
		got[r.Library] = r.Err
	}
	if len(got) != 3 || got[`C:\on.dll`] != nil || !errors.Is(got[`C:\off.dll`], ErrDisabled) || !errors.Is(got[`C:\text.dll`], ErrDisabled) {
		t.Errorf("got %v", got)
	}

	want := []Registration{{Source: "OpenCLDriverName of Card", Library: `C:\card.dll`}}
	if err := errors.Join(key.SetStringValue("DriverDesc", "Card"), key.SetStringsValue("OpenCLDriverName", []string{`C:\card.dll`})); err != nil {
		t.Fatal(err)
	}
	if got := readDriverKey(key); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
