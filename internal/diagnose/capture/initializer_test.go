package capture

import (
	"testing"

	"github.com/clove/clove/internal/driver/cdecl"
)

// nested is struct { float2 v; float a[2]; union { float f, g; } u; }.
var nested = func() cdecl.Type {
	float := cdecl.Type{Size: 4, Scalar: "float", Lanes: 1}
	return cdecl.Type{Size: 24, Fields: []cdecl.Field{
		{Type: cdecl.Type{Size: 8, Scalar: "float", Lanes: 2}},
		{Type: cdecl.Type{Size: 8, Elem: &float}},
		{Type: cdecl.Type{Size: 4, Union: true, Fields: []cdecl.Field{{Type: float}, {Type: float}}}},
	}}
}()

func TestExcessElementsAreFoundWithoutACompiler(t *testing.T) {
	for text, want := range map[string]bool{
		"{}": false, "{1, 2, 3, 4, 5}": false, "{{1}, {2, {3}}, {4},}": false, "{.u = {1}, .v = {2, 3}}": false,
		"{1, 2, 3, 4, 5, 6}": true, "{{1, 2, 3}}": true, "{{1}, {2, 3, 4}}": true, "{{1}, {2}, {3, 4}}": true, "{{1}, {2}, 3, {4}}": true,
	} {
		if got := hasExcess(nested, text); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func FuzzExcessElements(f *testing.F) {
	f.Add("{{1}, {2, {3}}, 4}")
	f.Fuzz(func(t *testing.T, text string) {
		if hasExcess(nested, text) && len(initializerToken.FindAllString(text, 3)) < 3 {
			t.Errorf("%q has too few values to have too many", text)
		}
	})
}
