package nd_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// Package formula compares Format with NumPy's str for every type.

func TestFormatDownloadsOnlyWhatItShows(t *testing.T) {
	dev := ndtest.Open(t)
	got, err := nd.Format(t.Context(), dev, nd.Arange(nd.Int64, 0, 1<<40, 1).Reshape(1<<20, -1).Slice(":2"))
	const want = "[[      0       1       2 ... 1048573 1048574 1048575]\n [1048576 1048577 1048578 ... 2097149 2097150 2097151]]"
	if err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if stats := dev.Stats(); stats.Downloaded != 12*8 || stats.Peak > 1<<16 {
		t.Errorf("12 elements took %d bytes of download and %d of memory", stats.Downloaded, stats.Peak)
	}
}

func TestArrayIsAStringer(t *testing.T) {
	a := ndtest.From(t, ndtest.Device(t), []float32{1, 2.5, -3, 40}, 2, 2)
	if got, want := fmt.Sprint(a), "[[ 1.   2.5]\n [-3.  40. ]]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	_ = a.Close()
	if got := a.String(); !strings.Contains(got, "closed") {
		t.Errorf("a closed array prints as %q", got)
	}
	if got := (*nd.Array)(nil).String(); !strings.Contains(got, "nil") {
		t.Errorf("a nil array prints as %q", got)
	}
}

func TestAnExprPrintsItsTypeAndShapeOrItsError(t *testing.T) {
	got := fmt.Sprint(nd.Full(float32(1), 3, 4), nd.Invalid(io.EOF), nd.Expr{})
	if want := "nd.Expr(float32, shape (3, 4)) nd.Expr(error: EOF) nd.Expr{}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
