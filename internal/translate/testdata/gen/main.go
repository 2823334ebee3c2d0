package main

import (
	"context"
	"log"
	"os"

	"github.com/clove/clove/internal/translate"
)

func main() {
	outputs, err := translate.Generate(context.Background(), "", os.Args[1:]...)
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range outputs {
		if err := o.Write(); err != nil {
			log.Fatal(err)
		}
	}
}
