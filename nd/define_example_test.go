package nd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
)

// A function that is given in both languages runs on every engine. "clove gen"
// writes all of this from a Go function.
func ExampleDefine() {
	lowestBit := nd.Define(nd.FuncSpec{
		Version: 1,
		Name:    "lowest_bit",
		Params:  []nd.Param{{Name: "n", Type: nd.Uint32}},
		Results: []nd.Param{{Type: nd.Uint32}},
		OpenCL:  `void lowest_bit(uint n, uint* bit) { *bit = n & -n; }`,
		Loop: func(b nd.Batch) {
			bits := nd.Result[uint32](b, 0)
			for i, n := range nd.Arg[uint32](b, 0) {
				bits[i] = n & -n
			}
		},
	})

	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	fmt.Println(nd.Get[uint32](context.Background(), dev, lowestBit.Call(nd.Arange(nd.Uint32, 1, 9, 1))))
	// Output: [1 2 1 4 1 2 1 8] <nil>
}
