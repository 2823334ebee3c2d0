package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
)

// saveRecords writes a .npy file of n records, from NumPy's descr and their little-endian parts.
func saveRecords(t *testing.T, path, descr string, n int, parts ...any) {
	t.Helper()
	data := fmt.Appendf([]byte("\x93NUMPY\x01\x00\xf6\x00"), "%-245s\n", fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%d,), }", descr, n))
	for _, part := range parts {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, part); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// runSource runs the only kernel of a source over two work-items.
func runSource(t *testing.T, source string, args ...string) outcome {
	t.Helper()
	if err := os.WriteFile("k.cl", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return clove(append([]string{"run", "k.cl", "--global", "2", "--local", "1", "--repeat", "1"}, args...)...)
}

func TestRunConvertsForPointersToArrays(t *testing.T) {
	runOn(t, cltest.QuickDevice(t))
	t.Chdir(t.TempDir())
	wantRun(t, runSource(t, `kernel void k(global const float p[][3], global float *o){int i=get_global_id(0); o[i]=p[i][0]+p[i][2];}`,
		"p=arange(6.).reshape(2,3)", "o=zeros(2)"), 0, "[2. 8.]")
	const rows = `typedef short row[4]; kernel void k(global row *p, global int *o){int i=get_global_id(0); o[i]=p[i][3];}`
	wantRun(t, runSource(t, rows, "p=arange(8.)", "o=zeros(2)"), 0, "[3 7]")
	wantRun(t, runSource(t, rows, "p=ones((2,3))", "o=zeros(2)"), 1, "not a whole number of elements of 8 bytes")
}

func TestRunPutsRecordsInTheDevicesLayout(t *testing.T) {
	d := cltest.QuickDevice(t)
	if runOn(t, d); !d.Traits().Float64 {
		t.Skip("the device has no float64")
	}
	t.Chdir(t.TempDir())
	const first = `kernel void k(global const S *s, global int *o){int i=get_global_id(0); o[i]=s[i].b.x;}`
	saveRecords(t, "bytes.npy", "[('a', '|u1'), ('', '|V3'), ('b', '|u1', (4,)), ('c', '<f8')]", 2,
		[8]uint8{1, 0, 0, 0, 10, 20, 30, 40}, 0.5, [8]uint8{2, 0, 0, 0, 50, 60, 70, 80}, 1.5)
	wantRun(t, runSource(t, "typedef struct{uchar a; uchar4 b; double c;} S;"+first, "s=bytes.npy", "o=zeros(2)"), 0, "[10 50]")

	const floats = "typedef struct{float a; float4 b;} S;" + first
	saveRecords(t, "floats.npy", "[('a', '<f4'), ('', '|V12'), ('b', '<f4', (4,))]", 2, []float32{1, 0, 0, 0, 10, 20, 30, 40, 2, 0, 0, 0, 50, 60, 70, 80})
	wantRun(t, runSource(t, floats, "s=floats.npy", "o=zeros(2)"), 0, "[10 50]")
	saveRecords(t, "unnamed.npy", "[('f0', '<f4'), ('f1', '<f4', (4,))]", 2, []float32{1, 10, 20, 30, 40, 2, 50, 60, 70, 80})
	wantRun(t, runSource(t, floats, "s=unnamed.npy", "o=zeros(2)"), 0, "[10 50]")
	wantRun(t, runSource(t, floats, "s=bytes.npy", "o=zeros(2)"), 1, "the struct has float32 in a, and the records have uint8 in a")
	wantRun(t, runSource(t, floats, "s=ones((2,4))", "o=zeros(2)"), 1, "takes records")
	wantRun(t, runSource(t, floats, "s=arange(16.).reshape(2,8)", "o=zeros(2)"), 0, "[ 4 12]")
}

func TestRunMatchesFieldsByNameAndGivesRecordsBack(t *testing.T) {
	runOn(t, cltest.QuickDevice(t))
	t.Chdir(t.TempDir())
	saveRecords(t, "one.npy", "[('y', '<f4'), ('x', '<f4'), ('n', '|i1')]", 1, []float32{3, 2}, int8(1))
	saveRecords(t, "two.npy", "[('y', '<f4'), ('x', '<f4'), ('n', '|i1')]", 2, []float32{10, 20}, int8(5), []float32{30, 40}, int8(6))
	const body = ` { char n; float x, y; } S;
kernel void k(S by, global S *s) { int i = get_global_id(0); s[i].x *= by.x; s[i].y *= by.y; s[i].n += by.n; }`
	for _, head := range []string{"typedef struct", "typedef struct __attribute__((packed))"} {
		got := runSource(t, head+body, "--json", "by=one.npy", "s=two.npy", "--capture", "a.clove")
		wantRun(t, got, 0, "struct{y float32; x float32; n int8}")
		got.stdout = spaces.ReplaceAllString(got.stdout, "")
		wantRun(t, got, 0, `"values":[[30,40,6],[90,80,7]]`)
		wantRun(t, clove("run", "--repeat", "1", "a.clove"), 0, "agrees with the capture")
	}
}

var spaces = regexp.MustCompile(`\s+`)
