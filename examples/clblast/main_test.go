//go:build (linux || darwin) && (amd64 || arm64) && !noopencl

package main

import (
	"os"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

func TestCLBlastWorksOnRowsOfAnArray(t *testing.T) {
	dev := ndtest.Driver(t)
	if ndtest.IsSimulator(dev) || os.Getenv("CLOVE_TUNING") != "" {
		t.Skip("CLBlast's kernels are slow to build, and do not depend on Clove's tier")
	}
	b, err := openBLAS()
	if err != nil && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	const columns = 301
	rows := make([]float32, 5*columns)
	for i := range rows {
		rows[i] = float32(i*7%19 - 4)
	}
	got, err := eliminate(t.Context(), dev, b, rows, columns)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range rows {
		if i >= columns {
			want -= rows[i-i%columns] / rows[0] * rows[i%columns]
		}
		if want = max(want, -want); got[i] != want {
			t.Fatalf("element %d is %v, want %v", i, got[i], want)
		}
	}
	x := ndtest.From(t, dev, rows)
	if b.axpy(1, x, x.Slice(":7")) == nil || b.axpy(1, x.Slice(":14:2"), x.Slice(":7")) == nil {
		t.Error("took arrays of two sizes, or a view with gaps")
	}
}
