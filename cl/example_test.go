package cl_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/clove/clove/cl"
)

const source = `kernel void add(global float *a, global const float *b) {
	a[get_global_id(0)] += b[get_global_id(0)];
}`

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Vector addition.
func Example() {
	c := must(cl.NewContext())
	defer c.Close()
	q := must(c.NewQueue(nil))
	add := must(must(c.Build(source)).Kernel("add"))
	a := must(cl.BufferFrom(c, []float32{1, 2, 3}))
	b := must(cl.BufferFrom(c, []float32{10, 20, 30}))

	sum := make([]float32, a.Len())
	if err := errors.Join(add.Launch(q, cl.Global(len(sum)), a, b), a.Read(q, 0, sum)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum) // [11 22 33]
}
