package random

// The functions here yield the elements that one block of a stream gives.

func bits32(b words) [4]uint32 { return [4]uint32{b.x, b.y, b.z, b.w} }

func bits64(b words) [2]uint64 { return [2]uint64{join(b.x, b.y), join(b.z, b.w)} }

func normals32(b words) (z [4]float32) {
	z[0], z[1] = normal32(b.x, b.y)
	z[2], z[3] = normal32(b.z, b.w)
	return z
}

func normals64(b words) (z [2]float64) {
	z[0], z[1] = normal64(join(b.x, b.y), join(b.z, b.w))
	return z
}

// A rejected word is replaced by the same word of the block's own encryption, so
// that no element moves the ones after it.
func integers32(n uint64, s Stream, v interval) (x [4]uint32) {
	b := s.counter.plus(0, n)
	var done [4]bool
	for range maxTries {
		b = s.encrypt(b)
		for i, word := range bits32(b) {
			if !done[i] {
				x[i], done[i] = v.pick32(word)
			}
		}
		if done[0] && done[1] && done[2] && done[3] {
			break
		}
	}
	return x
}

func integers64(n uint64, s Stream, v interval) (x [2]uint64) {
	b := s.counter.plus(0, n)
	var done [2]bool
	for range maxTries {
		b = s.encrypt(b)
		for i, word := range bits64(b) {
			if !done[i] {
				x[i], done[i] = v.pick64(word)
			}
		}
		if done[0] && done[1] {
			break
		}
	}
	return x
}

// The rest are the functions above as the engines call them. A kernel that chose its
// cipher as it ran would take twice as long on a GPU, so each cipher has its own.
// They take plain numbers because a step that holds a struct is not vectorized.

func streamOf(algorithm uint32, k0, k1, c0, c1 uint64) Stream {
	return Stream{split(k0, k1), split(c0, c1), algorithm}
}

func philoxAt(n, k0, _, c0, c1 uint64) words {
	return philox(split(c0, c1).plus(0, n), uint32(k0), uint32(k0>>32))
}

func threefryAt(n, k0, k1, c0, c1 uint64) words {
	return threefry(split(c0, c1).plus(0, n), split(k0, k1))
}

//clove:block
func philoxBits32(n, k0, k1, c0, c1 uint64) [4]uint32 {
	return bits32(philoxAt(n, k0, k1, c0, c1))
}

//clove:block
func philoxBits64(n, k0, k1, c0, c1 uint64) [2]uint64 {
	return bits64(philoxAt(n, k0, k1, c0, c1))
}

//clove:block
func philoxNormals32(n, k0, k1, c0, c1 uint64) [4]float32 {
	return normals32(philoxAt(n, k0, k1, c0, c1))
}

//clove:block
func philoxNormals64(n, k0, k1, c0, c1 uint64) [2]float64 {
	return normals64(philoxAt(n, k0, k1, c0, c1))
}

//clove:block
func philoxIntegers32(n, k0, k1, c0, c1, low, last, threshold uint64) [4]uint32 {
	return integers32(n, streamOf(philoxAlgorithm, k0, k1, c0, c1), interval{low, last, threshold})
}

//clove:block
func philoxIntegers64(n, k0, k1, c0, c1, low, last, threshold uint64) [2]uint64 {
	return integers64(n, streamOf(philoxAlgorithm, k0, k1, c0, c1), interval{low, last, threshold})
}

//clove:block
func threefryBits32(n, k0, k1, c0, c1 uint64) [4]uint32 {
	return bits32(threefryAt(n, k0, k1, c0, c1))
}

//clove:block
func threefryBits64(n, k0, k1, c0, c1 uint64) [2]uint64 {
	return bits64(threefryAt(n, k0, k1, c0, c1))
}

//clove:block
func threefryNormals32(n, k0, k1, c0, c1 uint64) [4]float32 {
	return normals32(threefryAt(n, k0, k1, c0, c1))
}

//clove:block
func threefryNormals64(n, k0, k1, c0, c1 uint64) [2]float64 {
	return normals64(threefryAt(n, k0, k1, c0, c1))
}

//clove:block
func threefryIntegers32(n, k0, k1, c0, c1, low, last, threshold uint64) [4]uint32 {
	return integers32(n, streamOf(threefryAlgorithm, k0, k1, c0, c1), interval{low, last, threshold})
}

//clove:block
func threefryIntegers64(n, k0, k1, c0, c1, low, last, threshold uint64) [2]uint64 {
	return integers64(n, streamOf(threefryAlgorithm, k0, k1, c0, c1), interval{low, last, threshold})
}
