package cl_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

// A Go struct, declared for the kernel.
func ExampleStruct() {
	type Ball struct {
		Bounces int16
		Height  float32 `cl:"height"`
	}
	c := must(cl.NewContext())
	defer c.Close()
	q := must(c.NewQueue(nil))
	p := must(c.Build(`kernel void bounce(global ball *b, float loss) {
		b->Bounces++;
		b->height *= 1 - loss;
	}`, cl.Struct[Ball]("ball")))

	balls := []Ball{{Height: 8}}
	b := must(cl.BufferFrom(c, balls))
	defer b.Close()
	if err := must(p.Kernel("bounce")).Launch(q, cl.Global(1), b, 0.25); err != nil {
		log.Fatal(err)
	}
	if err := b.Read(q, 0, balls); err != nil {
		log.Fatal(err)
	}
	fmt.Println(balls) // [{1 6}]
}

// Timing a command on the device.
func ExampleRecord() {
	c := must(cl.NewContext())
	defer c.Close()
	q := must(c.NewQueue(nil, cl.Profiling))
	b := must(cl.NewBuffer[float32](c, 1<<20))
	defer b.Close()

	var filled *cl.Event
	if err := b.Fill(q, 0, b.Len(), 1, cl.Record(&filled)); err != nil {
		log.Fatal(err)
	}
	defer filled.Close()
	if err := filled.Wait(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("took", must(filled.Profile()).Duration())
}

// An example with an Output comment would fail where there is no driver.
func TestExamplesThatNeedADriver(t *testing.T) {
	if inChild() {
		Example()
		ExampleStruct()
		ExampleRecord()
		return
	}
	output, err := child(t, "CLOVE_DEVICE="+cltest.Device(t).String())
	ok(t, err)
	if !strings.HasPrefix(output, "[11 22 33]\n[{1 6}]\ntook ") {
		t.Errorf("got %q", output)
	}
}
