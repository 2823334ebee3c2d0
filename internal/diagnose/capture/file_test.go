package capture

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/nd"
)

// pinned returns a capture with an argument of each kind, and its members.
func pinned(t testing.TB) ([]byte, map[string][]byte) {
	t.Helper()
	file, err := os.ReadFile("../../../check/testdata/version1.clove")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	members := map[string][]byte{}
	for _, member := range archive.File {
		contents, err := member.Open()
		if err == nil {
			members[member.Name], err = io.ReadAll(contents)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return file, members
}

// repack zips the members, with those of changes instead. A nil one is left out.
func repack(t testing.TB, members, changes map[string][]byte) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, contents := range members {
		if changed, ok := changes[name]; ok {
			if contents = changed; changed == nil {
				continue
			}
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = member.Write(contents)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readBytes(t testing.TB, file []byte) (*Launch, error) {
	return read(t.Context(), bytes.NewReader(file), int64(len(file)))
}

func written(t testing.TB, l *Launch) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := l.write(t.Context(), &file, zip.Store); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestVersion1IsReadWithoutADriver(t *testing.T) {
	file, _ := pinned(t)
	got, err := readBytes(t, file)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(got.Source, "#define BIAS 100") || !strings.Contains(got.Source, "#define SCALE 7") {
		t.Errorf("the source lacks its header or its macros:\n%s", got.Source)
	}
	if data := got.Args[8].Data; data.String() != "uint8 (1, 4, 1)" || !slices.Equal(data.Bytes, []byte{5, 6, 7, 8}) {
		t.Errorf("src is %v %v", data, data.Bytes)
	}
	image := &ImageType{"image2d_t", "R", "uint8"}
	want := &Launch{
		Source: got.Source, Kernel: "everything", Flags: []string{"-cl-mad-enable"}, Global: []int{4}, Local: []int{2}, Offset: []int{6},
		Device: "Oclgrind Simulator (Oclgrind 21.10)",
		Args: []Arg{
			{Name: "low", Kind: Buffer, Size: 4, Memory: 1}, {Name: "high", Kind: Buffer, Size: 4, Memory: 1, Offset: 4096},
			{Name: "same", Kind: Buffer, Size: 4, Memory: 1}, {Name: "bodies", Kind: Buffer, Size: 8},
			{Name: "add", Kind: Value, Bytes: hexBytes{0, 0, 0, 0x3f, 1, 0, 0, 0}}, {Name: "lanes", Kind: Value, Bytes: bytesOf[int32](0, 0, 0, 20)},
			{Name: "none", Kind: Null}, {Name: "shared", Kind: Local, Size: 8}, {Name: "src", Kind: Image, Image: image},
			{Name: "sampler", Kind: Sampler, Sampler: &SamplerModes{false, "clamp", "nearest"}}, {Name: "dst", Kind: Image, Image: image},
		},
	}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(_, _ *Array) bool { return true })); diff != "" {
		t.Error(diff)
	}
}

func npyHeader(shape string) []byte {
	text := fmt.Sprintf("{'descr': '<i4', 'fortran_order': False, 'shape': (%s,)}\n", shape)
	return append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(text)), 0}, text...)
}

func TestDamagedCaptureIsRefusedWithItsCause(t *testing.T) {
	file, members := pinned(t)
	with := func(name string, contents []byte) []byte {
		return repack(t, members, map[string][]byte{name: contents})
	}
	edit := func(old, changed string) []byte {
		return with(manifestFile, bytes.Replace(members[manifestFile], []byte(old), []byte(changed), 1))
	}
	flipped := repack(t, members, nil)
	flipped[bytes.Index(flipped, members["data/8.npy"])+len(members["data/8.npy"])-1] ^= 1
	for want, damaged := range map[string][]byte{
		"cut short or damaged":           file[:len(file)/2],
		"checksum":                       flipped,
		`no "launch.json"`:               with(manifestFile, nil),
		`no "source.cl"`:                 with(sourceFile, nil),
		`no "data/3.npy"`:                with("data/3.npy", nil),
		"version 2, and this Clove":      edit(`"version": 1`, `"version": 2, "global": "changed"`),
		`format "other"`:                 edit("clove-launch", "other"),
		"more than the limit of 1048576": with(manifestFile, make([]byte, maxManifest+1)),
		"more than the limit of 1024":    edit(`"arguments": [`, `"arguments": [`+strings.Repeat("{},", maxArguments)),
		"promises 4000000000 bytes":      with("data/0.npy", npyHeader("1000000000")),
		"and the result int32 (0)":       with("result/0.npy", npyHeader("0")),
		`"pipe" is not a kind`:           edit(`"null"`, `"pipe"`),
		"cannot start at byte 99999":     edit(`"offset": 4096`, `"offset": 99999`),
		"cannot be an image3d_t":         edit("image2d_t", "image3d_t"),
		`"cubic" is none of`:             edit("nearest", "cubic"),
		"that of another argument":       edit(`"high"`, `"low"`),
		"low and src cannot share":       edit(`"name": "src",`, `"name": "src", "memory": 1,`),
	} {
		if _, err := readBytes(t, damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := readBytes(t, edit(`"version": 1`, `"version": 1, "comment": "unknown"`)); err != nil {
		t.Errorf("an unknown key: %v", err)
	}
}

func TestTooMuchDataIsRefusedBeforeAnyIsRead(t *testing.T) {
	const each = 5 << 20 // a thousand arguments name one member
	l := &Launch{Kernel: "k", Global: []int{1}}
	data := &Array{nd.Uint8, []int{each}, make([]byte, each)}
	for i := range 1000 {
		l.Args = append(l.Args, Arg{Name: fmt.Sprint("a", i), Kind: Buffer, Data: data})
	}
	if err := l.Save(t.Context(), t.TempDir()+"/x"); err != errTooLarge { //nolint:errorlint // nothing wraps it here
		t.Errorf("saving: got %v", err)
	}
	file := written(t, l)
	file[len(file)/2] ^= 1 // reading the elements would give a checksum error
	if _, err := readBytes(t, file); err == nil || !strings.Contains(err.Error(), "limit of 4 GiB") {
		t.Errorf("loading: got %v", err)
	}
}

// FuzzCapture reads its input as a whole file, and as the manifest and as an array of a good
// one, since few changes to a file get past its checksums. What is read must survive writing.
func FuzzCapture(f *testing.F) {
	file, members := pinned(f)
	f.Add(file)
	for _, name := range []string{manifestFile, "data/3.npy", "data/8.npy"} {
		f.Add(members[name])
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		switch {
		case bytes.HasPrefix(input, []byte("{")):
			input = repack(t, members, map[string][]byte{manifestFile: input})
		case bytes.HasPrefix(input, []byte{0x93}):
			input = repack(t, members, map[string][]byte{"data/3.npy": input, "result/3.npy": input})
		}
		l, err := readBytes(t, input)
		if err != nil {
			return
		}
		for _, a := range l.Args {
			if a.Result != nil {
				Tolerance{}.compare(a.Result, a.Result.blank())
			}
		}
		if len(input) > maxManifest/32 { // indented, its manifest could pass the limit
			return
		}
		first := written(t, l)
		again, err := readBytes(t, first)
		if err != nil || !bytes.Equal(written(t, again), first) {
			t.Errorf("the launch changes when it is written and read: %v", err)
		}
	})
}
