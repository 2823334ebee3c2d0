package version1

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/nd"
)

func TestOutputOfTheFirstReleaseRuns(t *testing.T) {
	dev, err := nd.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	tags, _ := tagExpr(nd.Arange(nd.Int64, 0, 3, 1))
	if got, err := nd.Get[tagged](t.Context(), dev, nd.Reduce(tags, sumOp(tagged{}))); err != nil || got[0] != (tagged{3, 0.5 + 0.375 + 0.625}) {
		t.Errorf("got %v, %v", got, err)
	}
	counts, err := nd.From(dev, make([]int32, 3))
	if err == nil {
		err = countRun(t.Context(), 6, pairExpr([]int{6}, 2), counts)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := nd.Get[int32](t.Context(), dev, counts); err != nil || !slices.Equal(got, []int32{1, 1, 4}) {
		t.Errorf("got %v, %v", got, err)
	}
	if err := countRun(t.Context(), 1, pairExpr([]int{1}, 3), counts); err == nil || !strings.Contains(err.Error(), "[3] with length 3 (kernels.go:30)") {
		t.Errorf("got %v", err)
	}
}
