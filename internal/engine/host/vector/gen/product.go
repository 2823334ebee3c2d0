package main

import "fmt"

// panelRows is package vector's constant of that name.
const panelRows = 6

// productLoops compute a block of a matrix product, of panelRows rows by one, two or the most
// vectors that the registers hold.
//
//	at0, step0         the block, and the distance between its rows
//	at1, step1, step2  the left factor, and the distances between its rows and between its terms
//	at2                the right factor, packed term after term
//	at3, step3         the block that is added to the product, and the distance between its rows
//	count              the number of terms
func productLoops() (loops []loop) {
	for _, t := range floats {
		for _, width := range []int{1, 2, 4} {
			loops = append(loops, loop{name: fmt.Sprint("product", width, "_", t), describe: func(r *routine) {
				product(r, t, min(width, len(r.target.registers(false))/(panelRows+1)))
			}})
		}
	}
	return loops
}

func product(r *routine, t number, width int) {
	bytes := r.target.bytes()
	var sums [panelRows][]value
	for i := range sums {
		for range width {
			sums[i] = append(sums[i], r.variable(r.constant(t, 0)))
		}
	}
	r.move(spare, at1.times(2, step1))
	r.advance(spare, step1)
	r.repeat(func() {
		right := make([]value, width)
		for j := range right {
			right[j] = r.load(at2.plus(j*bytes), t)
		}
		for i, row := range sums {
			left := r.loadOne(pick(i < 3, at1, spare).times(i%3, step1), t)
			for j, sum := range row {
				sum.set(left.fma(right[j], sum))
			}
		}
		r.advance(at1, step2)
		r.advance(spare, step2)
		r.move(at2, at2.plus(width*bytes))
	})
	for _, row := range sums {
		for j, sum := range row {
			r.store(at0.plus(j*bytes), sum.add(r.load(at3.plus(j*bytes), t)))
		}
		r.advance(at0, step0)
		r.advance(at3, step3)
	}
}
