package check_test

import (
	"testing"

	"github.com/clove/clove/internal/diagnose/child"
)

// TestMain lets the test's executable stand in for the clove command.
func TestMain(m *testing.M) {
	child.Serve()
	m.Run()
}
