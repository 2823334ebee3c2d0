package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
)

func TestDistancesFollowTheSphericalLawOfCosines(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), ndtest.Device(t), &out); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	for i, a := range places {
		_, row, _ := strings.Cut(lines[i], "[")
		numbers, nearest, least := strings.NewReader(row), "", math.Inf(1)
		for j, b := range places {
			sinA, cosA := math.Sincos(float64(a.Latitude) * math.Pi / 180)
			sinB, cosB := math.Sincos(float64(b.Latitude) * math.Pi / 180)
			want := 6371 * math.Acos(min(1, sinA*sinB+cosA*cosB*math.Cos(float64(a.Longitude-b.Longitude)*math.Pi/180)))
			var got int
			if _, err := fmt.Fscan(numbers, &got); err != nil || math.Abs(float64(got)-want) > 0.6 {
				t.Errorf("%s to %s: got %d (%v), want %.1f", names[i], names[j], got, err, want)
			}
			if j != i && want < least {
				nearest, least = names[j], want
			}
		}
		if !strings.HasSuffix(lines[i], nearest) {
			t.Errorf("%q does not end in %s", lines[i], nearest)
		}
	}
}
