package random_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

func Example() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	g := random.New(42)
	dice, err := nd.Get[int32](context.Background(), dev, random.Integers(g, nd.Int32, 1, 7, 10))
	fmt.Println(dice, err)
	fmt.Println(g)
	// Output:
	// [4 3 1 3 6 2 4 3 5 4] <nil>
	// philox4x32-10 key=000000000000002a counter=00000000000000000000000000000003 word=0
}
