package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

// folderContents lists the names and the bytes of the current folder's files.
func folderContents() (all []string) {
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		data, _ := os.ReadFile(entry.Name())
		all = append(all, entry.Name(), string(data))
	}
	return all
}

// wantRefusals checks that each command line is wrong usage, and changes no file.
func wantRefusals(t *testing.T, command func(args ...string) outcome, says map[string]string) {
	t.Helper()
	before := folderContents()
	for words, want := range says {
		got := command(strings.Fields(words)...)
		if got.status != exitUsage || !strings.Contains(got.stderr, want) || !slices.Equal(folderContents(), before) {
			t.Fatalf("%s: got %+v, want %q and no change to the folder", words, got, want)
		}
	}
}

func evalOnDevice(args ...string) outcome { return clove(append([]string{"eval"}, args...)...) }

func TestEvalRefusesToLoseAnInputOrAnOutput(t *testing.T) {
	evalFolder(t)
	wantRefusals(t, evalOnDevice, map[string]string{
		"--trace x.npy x+1 x=x.npy":          "x.npy is an input",
		"--trace ./both.npz w w=both.npz:y":  "both.npz is an input",
		"--trace in.PNG im im=in.PNG":        "in.PNG is an input",
		"--trace F.npy -o F.npy arange(3)":   "F.npy would be written twice",
		"--trace ./F.npz -o F.npz:a ones(3)": "F.npz would be written twice",
	})
	if err := errors.Join(os.Link("x.npy", "hard"), os.Symlink("x.npy", "soft"), os.Symlink("new.npy", "dangling"),
		os.Symlink(".", "here"), os.Symlink("both.npz", "archive.npy")); err != nil {
		t.Skip("no links:", err)
	}
	wantRefusals(t, evalOnDevice, map[string]string{
		"--trace hard x x=x.npy":            "hard is an input (as x.npy)",
		"--trace soft x x=x.npy":            "soft is an input (as x.npy)",
		"--trace x.npy x x=soft":            "x.npy is an input (as soft)",
		"--trace dangling -o new.npy 1":     "written twice (as new.npy)",
		"--trace here/new.npy -o new.npy 1": "written twice (as new.npy)",
		"-o archive.npy x x=both.npz":       "archive.npy is an input (as both.npz)",
	})
}

func TestAnOutputDoesNotReplaceTheFileThatIsPrintedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	stdout := cltest.Keep(os.Create("printed"))(t)
	var stderr strings.Builder
	if status := run([]string{"eval", "--trace", "printed", "1"}, stdout, &stderr); status != exitUsage || !strings.Contains(stderr.String(), "also prints to it") {
		t.Errorf("got %d and %q", status, &stderr)
	}
	wantRun(t, clove("eval", "--trace", os.DevNull, "1"), 0, "1")
}

func TestEvalKeepsTheOtherMembersOfAnArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	dev := ndtest.Device(t)
	ndtest.Check(t, npy.SaveArchive(t.Context(), dev, "d.npz", map[string]nd.Value{"w": nd.Arange(nd.Int64, 0, 3, 1), "b": nd.Full(int32(1), 2)}))
	for _, c := range []struct{ words, want string }{
		{"-o d.npz x*2 x=d.npz:w", "b[1 1] w[0 1 2] arr_0[0 2 4]"},
		{"-o d.npz x+1 x=d.npz:arr_0", "b[1 1] w[0 1 2] arr_0[1 3 5]"},
		{"-o d.npz:w 0-x x=d.npz:w", "b[1 1] w[ 0 -1 -2] arr_0[1 3 5]"},
		{"-o d.npz:new 7", "b[1 1] w[ 0 -1 -2] arr_0[1 3 5] new7"},
	} {
		wantRun(t, evalOnDevice(strings.Fields(c.words)...), 0, "wrote d.npz")
		archive, err := npy.OpenArchive("d.npz")
		ndtest.Check(t, err)
		var members []string
		for _, name := range archive.Names() {
			members = append(members, name+strings.TrimSpace(evalOnHost("v", "v=d.npz:"+name).stdout))
		}
		ndtest.Check(t, archive.Close())
		if got := strings.Join(members, " "); got != c.want {
			t.Fatalf("after %s the archive has %s, want %s", c.words, got, c.want)
		}
	}
	wantRefusals(t, evalOnDevice, map[string]string{"-o d.npz x x=d.npz:w": "its array arr_0 would be lost"})
	wantRun(t, evalOnDevice("-o", "d.npz:w", "ones(2), zeros(3)"), 1, "gives 2 arrays")
}

func TestRunKeepsHeadersAndArchives(t *testing.T) {
	runOn(t, cltest.QuickDevice(t))
	evalFolder(t)
	ndtest.Check(t, errors.Join(os.Mkdir("inc", 0o700), os.WriteFile("inc/two.h", []byte("#define TWO 2\n"), 0o600),
		os.WriteFile("one_.png", []byte("#define ONE 1\n"), 0o600),
		os.WriteFile("k.cl", []byte("#include <two.h>\n#include \"one_.png\"\nkernel void k(global int *y) { *y = ONE + TWO; }"), 0o600)))
	runK := func(args ...string) outcome {
		return clove(append([]string{"run", "k.cl", "-I", "inc", "--global", "1", "y=zeros(1)"}, args...)...)
	}
	wantRefusals(t, runK, map[string]string{
		"--trace inc/two.h":  "two.h is an input",
		"-o one_.png":        "one_.png is an input",
		"--capture both.npz": "not a captured launch",
	})
	wantRun(t, runK("-o", "y=both.npz"), 0, "wrote both.npz")
	wantRun(t, evalOnHost("sum(x), y", "x=both.npz", "y=both.npz"), 0, "6.0\n[3]\n")
}

func TestEvalGivesNoResultFromADamagedMember(t *testing.T) {
	t.Chdir(t.TempDir())
	ndtest.Check(t, npy.SaveArchive(t.Context(), cltest.Keep(nd.Open("host"))(t), "c.npz", map[string]nd.Value{"x": nd.Full(1.0, 1_000_000)}))
	streamed := func(formula string) outcome { return evalOnDevice("--memory", "4MiB", formula, "x=c.npz") }
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Setenv("CLOVE_DEVICE", "host")
	}
	wantRun(t, streamed("sum(x[1:])"), 0, "999999.0")
	data, err := os.ReadFile("c.npz")
	ndtest.Check(t, err)
	encoded := func(x float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)) }
	copy(data[bytes.Index(data, encoded(1))+8*500_000:], encoded(1001))
	ndtest.Check(t, os.WriteFile("c.npz", data, 0o600))
	for _, formula := range []string{"sum(x)", "sum(x[1:])", "sum(x[::-1])", "sum(x[:-1])", "x[500000]", "x.shape"} {
		if got := streamed(formula); got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, "checksum") {
			t.Errorf("%s: got %+v", formula, got)
		}
	}
}

func TestEvalKeepsAnImagesChannels(t *testing.T) {
	t.Chdir(t.TempDir())
	for formula, want := range map[string]string{"full((1,1,2),7,dtype=uint8)": "[1 1 2]\n7\n", "full((2,3,2),65535,dtype=uint16)": "[2 3 2]\n65535\n"} {
		wantRun(t, evalOnDevice("-o", "ga.png", formula), 0)
		wantRun(t, evalOnHost("array(im.shape), min(im)", "im=ga.png"), 0, want)
	}
}
