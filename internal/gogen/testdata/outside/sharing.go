package outside

// Whether the calls of these share elements depends on their arguments.

//clove:index
func addToRow(row int, y []int32, stride, width int32) {
	for k := range int(width) {
		y[row*int(stride)+k]++
	}
}

//clove:index
func addToColumn(column int, y [][2]int32, rows int) {
	for k := range rows {
		y[k*(len(y)/rows)+column][1]++
	}
}

//clove:index
func addToSegment(i int, starts, ends []int32, y []float32) {
	for k := starts[i]; k < ends[i]; k++ {
		y[k] += 0.5
	}
}

//clove:index
func addPrevious(i int, y []int64) { y[i+1] += y[i] }

//clove:index
func addAcross(i int, to, from []int32) {
	to[i+1] += from[i]
	from[i]++
}

//clove:index
//clove:disjoint
func addPermuted(i int, order, y []int32) { y[order[i]] += int32(i) }

// everything takes the search for shared elements through all of the subset.
//
//clove:index
func everything(i int, y []int64, f []float64, z []complex128) {
	y[i] += meanings(y[i], 1)[0] + int64(allOfBits(1, uint64(i))[0]) + int64(hashBlock([16]uint32{})[0])
	f[i] += allOfMath(f[i], 1)[0]
	z[i] += allOfCmplx(z[i], 1)[0]
}
