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
	if _, rest, found := strings.Cut(Single()+Double(), "$"); found {
		t.Errorf("$%.20s is left in the text", rest)
	}
}
