// Bootstrap is "clove gen" for the packages that the clove command itself imports.
// The command cannot be built while their generated code does not compile.
package main

import (
	"context"
	"log"
	"os"

	"github.com/clove/clove/internal/gogen"
)

func main() {
	log.SetFlags(0)
	outputs, err := gogen.Generate(context.Background(), "", os.Args[1:]...)
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range outputs {
		if err := o.Write(); err != nil {
			log.Fatal(err)
		}
	}
}
