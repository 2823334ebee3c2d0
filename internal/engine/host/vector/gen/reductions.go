package main

import (
	"fmt"
	"slices"
)

// reductionLoops fold a row, at at1, to one element, at at0. The count is the number of vectors.
// The last one is moved by step0 bytes, so that it ends with the row and overlaps the one before.
// For a sum, at3 points to a mask that clears the overlap.
func reductionLoops() (loops []loop) {
	for _, t := range []number{u32, u64, f32, f64} {
		loops = append(loops, reduction("sum", t, 1, value.add))
	}
	for _, t := range floats {
		loops = append(loops, reduction("dot", t, 2, value.add))
	}
	for _, t := range []number{u8, i32, i64, f32, f64} {
		loops = append(loops, reduction("min", t, 1, value.lower), reduction("max", t, 1, value.higher))
	}
	return loops
}

func reduction(name string, t number, operands int, combine func(x, y value) value) loop {
	adds := name == "sum" || name == "dot"
	return loop{name: fmt.Sprint("reduce_", name, "_", t), describe: func(r *routine) {
		bytes := r.target.bytes()
		term := func(offset int) value {
			x := r.load(at1.plus(offset), t)
			if operands == 2 {
				return x.mul(r.load(at2.plus(offset), t))
			}
			if !adds && t.float() && !r.target.has(exactExtremes) {
				r.target.report(r, x.equal(x).not())
			}
			return x
		}
		skip := func(vectors int) {
			for i := range scalar(operands) {
				r.move(at1+i, (at1 + i).plus(vectors*bytes))
			}
		}
		// Short chains of additions lose little precision, and several of them hide each other's wait.
		totals := make([]value, max(4, 128/bytes))
		for i := range totals {
			if adds {
				totals[i] = r.variable(r.constant(t, 0))
			} else {
				totals[i] = r.load(at1.plus(0), t)
			}
		}
		r.move(count, count.plus(-1))
		for _, group := range [][]value{totals, totals[:1]} {
			r.while(len(group), func() {
				for i, total := range group {
					total.set(combine(term(i*bytes), total))
				}
				skip(len(group))
			})
		}
		for i := range scalar(operands) {
			r.advance(at1+i, step0)
		}
		last := term(0)
		if adds {
			last = last.and(r.load(at3.plus(0), t))
		}
		totals = slices.Clone(totals)
		for totals[1] = combine(totals[1], last); len(totals) > 1; totals = totals[2:] {
			totals = append(totals, combine(totals[0], totals[1]))
		}
		total := totals[0]
		for half := bytes / 2; half >= t.size; half /= 2 {
			total = combine(total, total.opWith(opBytesDown, half))
		}
		r.target.storeOne(r, at0.plus(0), total)
	}}
}
