package main

import (
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func TestPictureIsBlackInsideTheSetAndColouredOutside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "set.png")
	if err := run(t.Context(), path, 33, 25, 50); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	black := color.RGBA{A: 255}
	if origin, corner := picture.At(22, 12), picture.At(0, 0); origin != black || corner == black {
		t.Errorf("the origin is %v and the corner %v", origin, corner)
	}
}
