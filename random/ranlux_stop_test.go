package random_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

func TestAStoppedFillLeavesRanluxAsItWas(t *testing.T) {
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	r, err := random.NewRanlux(dev, 1, random.LuxuryP(4096), random.RanluxStreams(1<<14))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	before, err := r.Save(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dst := ndtest.From(t, dev, make([]float32, 1<<24)) // billions of steps
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := r.Uniform(ctx, dst, 0, 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want DeadlineExceeded", err)
	}
	if after, err := r.Save(t.Context()); err != nil || !bytes.Equal(after, before) {
		t.Errorf("the state has changed (error %v)", err)
	}
}
