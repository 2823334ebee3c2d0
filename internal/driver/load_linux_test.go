//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/clove/clove/internal/testing/testdriver"
)

func TestVendorLibrariesWorkWithoutALoader(t *testing.T) {
	loaded, err := Load()
	if err != nil && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") != "1" {
		t.Skipf("needs an OpenCL driver: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	opened := 0
	for _, r := range Registered() {
		library := r.Library
		_, tables, _ := OpenDriver(library)
		for _, table := range tables {
			opened++
			if !slices.ContainsFunc(loaded, func(u *Table) bool { return u.Platform == table.Platform && u.Name() == table.Name() }) {
				t.Errorf("%s gives the platform %q, which Load does not", library, table.Name())
			}
			const allTypes = 0xFFFFFFFF
			var device uintptr
			var status int32
			table.Call(GetDeviceIDs, table.Platform, allTypes, 1, uintptr(unsafe.Pointer(&device)), 0)
			if device == 0 {
				continue
			}
			context := table.Call(CreateContext, 0, 1, uintptr(unsafe.Pointer(&device)), 0, 0, uintptr(unsafe.Pointer(&status)))
			if status != 0 || !table.Has(EnqueueFillBuffer) || int32(table.Call(ReleaseContext, context)) != 0 {
				t.Errorf("%s cannot make and release a context: status %d", library, status)
			}
		}
	}
	if opened == 0 && loaded[0].Library == "" {
		t.Errorf("none of %v opened", Registered())
	}
}

func TestWhatIsNoDriverIsAnError(t *testing.T) {
	if _, _, err := OpenDriver(filepath.Join(t.TempDir(), "missing.so")); err == nil {
		t.Error("a missing file passed for a driver")
	}
	for library, want := range map[string]error{"libc.so.6": ErrNotDriver, "./driver.so": ErrRelative, "lib/driver.so": ErrRelative} {
		if _, _, err := OpenDriver(library); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", library, err, want)
		}
	}
}

// compileDriver makes a driver whose platform has the given name.
func compileDriver(t *testing.T, path, name string, flags ...string) string {
	t.Helper()
	return testdriver.Compile(t, path, append(flags, fmt.Sprintf("-DNAME=%q", name))...)
}

// A loader reads its variables once, so each set-up needs a process. TestMain is that
// process: it prints the names of the platforms.
func TestMain(m *testing.M) {
	register, ok := os.LookupEnv("TEST_REGISTER")
	if !ok {
		os.Exit(m.Run())
	}
	if register != "" {
		SystemRegister, loaderNames = register, []string{"libNoLoader.so"}
	}
	tables, _ := Load()
	for _, table := range tables {
		fmt.Println(table.Name())
	}
}

// platformsSeen runs Load in a folder. With a register, it has that for the system's, and no loader.
func platformsSeen(t *testing.T, folder, register string, variables ...string) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self)
	command.Dir, command.Env = folder, append(os.Environ(), "TEST_REGISTER="+register)
	for _, name := range loaderVariables {
		command.Env = append(command.Env, name+"=")
	}
	command.Env = append(command.Env, variables...)
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestDriversAreFoundWithNoLoaderUnlessVariablesChoose(t *testing.T) {
	root, empty := t.TempDir(), t.TempDir()
	compileDriver(t, root+"/libnvidia-opencl.so.1", "NVIDIA-unregistered")
	first, second := compileDriver(t, root+"/first.so", "first"), compileDriver(t, root+"/second.so", "second")
	testdriver.Write(t, root+"/system/a.icd", first+"\n")
	testdriver.Write(t, root+"/system/a.icd.old", second+"\n")
	testdriver.Write(t, root+"/other/b.icd", second)
	testdriver.Write(t, root+"/nvidia/c.icd", compileDriver(t, root+"/third.so", "NVIDIA-registered"))
	for _, c := range []struct{ register, variable, want string }{
		{empty, "", "NVIDIA-unregistered"},
		{root + "/system", "", "first NVIDIA-unregistered"},
		{root + "/nvidia", "", "NVIDIA-registered"},
		{root + "/system", "OCL_ICD_VENDORS=" + empty, ""},
		{root + "/system", "OCL_ICD_VENDORS=" + root + "/other", "second"},
		{root + "/system", "OCL_ICD_VENDORS=" + root + "/other/b.icd", "second"},
		{root + "/system", "OCL_ICD_VENDORS=a.icd", "first"},
		{root + "/system", "OCL_ICD_VENDORS=" + second, "second"},
		{root + "/system", "OPENCL_VENDOR_PATH=" + root + "/other", "second"},
		{root + "/system", "OCL_ICD_FILENAMES=" + second, "second first"},
	} {
		got := platformsSeen(t, empty, c.register, "LD_LIBRARY_PATH="+root, c.variable)
		// The machine may have a GPU of another vendor, whose driver comes last.
		if got != c.want && (c.variable != "" || !strings.HasPrefix(got, c.want+" ")) {
			t.Errorf("%+v: got %q", c, got)
		}
	}

	testdriver.Write(t, root+"/windows/a.icd", "\uFEFF"+first+"\r\n")
	testdriver.Write(t, root+"/windows/b.icd", second)
	if got := platformsSeen(t, empty, "", "OCL_ICD_VENDORS="+root+"/windows"); !strings.Contains(got, "first") || !strings.Contains(got, "second") {
		t.Errorf("with the loader and a file saved on Windows: got %q", got)
	}
}

func TestNoLibraryIsLoadedFromTheWorkingDirectory(t *testing.T) {
	work, root := t.TempDir(), t.TempDir()
	mark := root + "/loaded"
	planted := compileDriver(t, work+"/planted.so", "planted", fmt.Sprintf("-DMARK=%q", mark))
	for _, name := range []string{"libOpenCL.so.1", "libOpenCL.so", "libnvidia-opencl.so.1", "libpocl.so.2", "real.so"} {
		if err := os.Link(planted, filepath.Join(work, name)); err != nil {
			t.Fatal(err)
		}
	}
	compileDriver(t, root+"/real.so", "real")
	testdriver.Write(t, root+"/vendors/relative.icd", "./planted.so\n")
	testdriver.Write(t, root+"/vendors/bare.icd", "real.so\n")
	for _, path := range []string{root, ":" + root, ".:" + root, root + ":"} {
		for _, register := range []string{"", root + "/vendors"} {
			variable := ""
			if register == "" {
				variable = "OCL_ICD_VENDORS=" + root + "/vendors"
			}
			got := platformsSeen(t, work, register, "LD_LIBRARY_PATH="+path, variable)
			if exists(mark) || !strings.HasPrefix(got, "real") {
				t.Fatalf("LD_LIBRARY_PATH=%s %s: got %q, and a planted library ran: %t", path, variable, got, exists(mark))
			}
		}
	}
	platformsSeen(t, work, "", "LD_LIBRARY_PATH=.", "OCL_ICD_VENDORS="+t.TempDir())
	if exists(mark) {
		t.Fatal("the loader came from the working directory")
	}
	if got := platformsSeen(t, work, root, "OCL_ICD_FILENAMES=./planted.so"); got != "planted" || !exists(mark) {
		t.Errorf("a library that the user names: got %q", got)
	}
}

func TestSystemLibrariesAreFoundDespiteARelativeSearchPath(t *testing.T) {
	defer func(saved []string) { searchPath = saved }(searchPath)
	searchPath = []string{""}
	if _, err := openLibrary("libm.so.6"); err != nil {
		t.Error(err)
	}
}

func FuzzParseICD(f *testing.F) {
	for _, text := range []string{"", "a.so", "a.so\n", "\uFEFF/a b/c.so\r\n\r\n", "\xff\xfea\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := parseICD("a.icd", text)
		if (r.Library == "") != (r.Err != nil) || strings.ContainsAny(r.Library, "\n\x00") || !strings.Contains(text, r.Library) {
			t.Errorf("%q gives %+v", text, r)
		}
	})
}
