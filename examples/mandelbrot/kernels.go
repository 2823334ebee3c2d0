package main

import "github.com/clove/clove/kmath"

//go:generate go tool clove gen

// escape returns how many steps the orbit of re + im·i takes to leave the set, with
// a fraction that smooths the bands between whole numbers. It is -1 if the orbit stays.
//
//clove:func
func escape(re, im float32, limit int32) float32 {
	var x, y float32
	for n := range limit {
		if size := x*x + y*y; size > 256 {
			return max(0, float32(n)+2-kmath.Log2(kmath.Log2(size)))
		}
		x, y = x*x-y*y+re, 2*x*y+im
	}
	return -1
}

// pixel has the layout of a pixel of an image.RGBA.
type pixel struct{ R, G, B, A uint8 }

//clove:func
func shade(steps float32) pixel {
	if steps < 0 {
		return pixel{A: 255}
	}
	phase := 0.9 * kmath.Sqrt(steps)
	return pixel{wave(phase - 1.2), wave(phase - 0.6), wave(phase), 255}
}

func wave(phase float32) uint8 { return uint8(127.5 - 127*kmath.Cos(phase)) }
