package main

import "fmt"

func moveLoops() (loops []loop) {
	for _, t := range []number{u32, u64} {
		loops = append(loops, loop{name: fmt.Sprint("transpose_", t), describe: func(r *routine) { transpose(r, t) }})
	}
	for _, t := range unsigned {
		loops = append(loops, unrolledIf(true, fmt.Sprint("copy_", t), t.size, t, []number{t}, func(x, _, _ value) value { return x }))
		// This one fills count vectors at at0 with the element at at1.
		loops = append(loops, loop{name: fmt.Sprint("fill_", t), describe: func(r *routine) {
			x := r.loadOne(at1.plus(0), t)
			r.repeat(func() {
				r.store(at0.plus(0), x)
				r.move(at0, at0.plus(r.target.bytes()))
			})
		}})
	}
	for n := 2; n <= 4; n++ {
		loops = append(loops, loop{name: fmt.Sprint("shuffle", n), describe: func(r *routine) { shuffle(r, n) }})
	}
	return append(loops, loop{name: "ramp_uint64", describe: ramp})
}

// shuffle makes n vectors of 32-bit words from those of n others, count times. At at2 are n vectors
// that give each word's number among those that are read. The vectors of a pass are step0 apart at
// at0 and step1 apart at at1, and the passes are step2 and step3 apart.
func shuffle(r *routine, n int) {
	orders := make([]value, n)
	for i := range orders {
		orders[i] = r.load(at2.plus(i*r.target.bytes()), i32)
	}
	r.repeat(func() {
		in := make([]value, n)
		r.move(spare, at1.plus(0))
		for i := range in {
			in[i] = r.load(spare.plus(0), i32)
			r.advance(spare, step1)
		}
		r.move(spare, at0.plus(0))
		for _, order := range orders {
			out := in[0].op(opPermute, order)
			for i := 1; i < n; i++ {
				out = order.less(order.num(float64(i*r.lanes(i32)))).choose(out, in[i].op(opPermute, order))
			}
			r.store(spare.plus(0), out)
			r.advance(spare, step0)
		}
		r.advance(at0, step2)
		r.advance(at1, step3)
	})
}

// ramp fills count vectors at at0 with an arithmetic series. Its first term and its step are at
// at1, and the lanes' numbers at at2.
func ramp(r *routine) {
	step := r.loadOne(at1.plus(8), u64)
	x, stride := r.load(at2.plus(0), u64).mul(step).add(r.loadOne(at1.plus(0), u64)), step.shl(log2(r.lanes(u64)))
	r.repeat(func() {
		r.store(at0.plus(0), x)
		x.set(x.add(stride))
		r.move(at0, at0.plus(r.target.bytes()))
	})
}

// transpose turns count squares, each of as many vectors as a vector has lanes. They lie one
// below another at at1, and go side by side to at0. The steps are the distances between rows.
func transpose(r *routine, t number) {
	r.repeat(func() {
		rows := make([]value, r.lanes(t))
		for i := range rows {
			rows[i] = r.load(at1.plus(0), t)
			r.advance(at1, step1)
		}
		// A perfect shuffle rotates the bits of an element's number by one place.
		for range log2(len(rows)) {
			var next []value
			for i := range len(rows) / 2 {
				low, high := rows[i].zip(rows[i+len(rows)/2])
				next = append(next, low, high)
			}
			rows = next
		}
		r.move(spare, at0.plus(0))
		for _, row := range rows {
			r.store(spare.plus(0), row)
			r.advance(spare, step0)
		}
		r.move(at0, at0.plus(r.target.bytes()))
	})
}
