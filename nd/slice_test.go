package nd_test

import (
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestBadIndicesAreNamed(t *testing.T) {
	x := nd.Full(0, 3, 4)
	for index, cause := range map[string]string{
		"3": "index 3 is out of range for axis 0 of length 3", ":, -5": "index -5", "0, 0, 0": "too many", "::0": "step cannot be 0",
		"..., ...": "one ellipsis", "1:2:3:4": "start:stop:step", "a": `"a" is not an integer`, "0,,1": "before a comma",
		"?": "1 ? for 0 values", strings.Repeat("None,", 40): "limit of 32", strings.Repeat(":,", 1<<20): "more than 65 items",
	} {
		ndtest.WantError(t, x.Slice(index).Err(), "nd.Slice", cause)
	}
}

// FuzzSlice checks that whatever is accepted reads each element of the source at most once.
func FuzzSlice(f *testing.F) {
	for _, index := range []string{"1:-1, :-2", "?:?, None", "..., ::-?", "-1, 99999999999999999999:", "::-9223372036854775808", ""} {
		f.Add(index, 1, -2)
	}
	dev := must(nd.Open("host"))
	defer dev.Close()
	x := ndtest.Eval(f, dev, nd.Arange(nd.Int64, 1, 61, 1).Reshape(3, 4, 5))
	f.Fuzz(func(t *testing.T, index string, a, b int) {
		e := x.Slice(index, []int{a, b}[:min(strings.Count(index, "?"), 2)]...)
		if e.Err() != nil {
			return
		}
		seen := map[int64]bool{}
		for _, v := range ndtest.Get[int64](t, dev, e) {
			if v < 1 || v > 60 || seen[v] {
				t.Fatalf("%q reads %d", index, v)
			}
			seen[v] = true
		}
	})
}
