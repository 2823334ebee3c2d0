package main

import "slices"

// allocate drops the instructions whose results nothing reads, and gives each virtual register a
// real one, by a linear scan. It fails if there are too few.
func (r *routine) allocate() (code []instruction, real []int, ok bool) {
	code = slices.Concat(r.prelude, r.code)
	for before := -1; before != len(code); {
		before = len(code)
		read := map[int]bool{0: true}
		for _, c := range code {
			for _, v := range c.in {
				read[v] = true
			}
		}
		code = slices.DeleteFunc(code, func(c instruction) bool { return !read[c.out] })
	}

	first, last := lifetimes(code, len(r.isMask))
	real = make([]int, len(r.isMask))
	free := map[bool][]int{false: r.target.registers(false), true: r.target.registers(true)}
	for i, c := range code {
		var ending []int
		for v := 1; v < len(last); v++ {
			if last[v] == i && first[v] < i {
				ending = append(ending, v)
			}
		}
		if c.out != 0 && first[c.out] == i {
			mask := r.isMask[c.out]
			heir := slices.IndexFunc(c.in, func(v int) bool { return slices.Contains(ending, v) && r.isMask[v] == mask })
			switch {
			case heir == 0, heir > 0 && !c.overwrites:
				real[c.out] = real[c.in[heir]]
				ending = slices.DeleteFunc(ending, func(v int) bool { return v == c.in[heir] })
			case len(free[mask]) == 0:
				return nil, nil, false
			default:
				real[c.out], free[mask] = free[mask][0], free[mask][1:]
			}
		}
		for _, v := range ending {
			free[r.isMask[v]] = append(free[r.isMask[v]], real[v])
			slices.Sort(free[r.isMask[v]])
		}
	}
	return code, real, true
}

// lifetimes gives the first and last instruction that needs each register. One that enters a
// loop from outside is needed to the loop's end.
func lifetimes(code []instruction, registers int) (first, last []int) {
	first, last = slices.Repeat([]int{-1}, registers), slices.Repeat([]int{-1}, registers)
	start := 0
	for i, c := range code {
		for _, v := range append([]int{c.out}, c.in...) {
			if last[v] = i; first[v] < 0 {
				first[v] = i
			}
		}
		switch c.nesting {
		case 1:
			start = i
		case -1:
			for v := range last {
				if first[v] < start && last[v] > start {
					last[v] = i
				}
			}
		}
	}
	return first, last
}
