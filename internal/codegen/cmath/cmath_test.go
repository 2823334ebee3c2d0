package cmath

import (
	"strings"
	"testing"
)

// The functions' values are checked against NumPy by nd's fixtures.

func TestSingleNeverMentionsDouble(t *testing.T) {
	if strings.Contains(Single(), "double") {
		t.Error("the single-precision text mentions double")
	}
}

func TestNoPlaceholderIsLeft(t *testing.T) {
	for _, placeholder := range []string{"REAL_", "real_t", "complex_"} {
		if strings.Contains(Single()+Double(), placeholder) {
			t.Errorf("%s is left in the text", placeholder)
		}
	}
}
