package outside

import "math"

// Each function here does something that means one thing in Go and another in C.

func fold(values []int64) (sum int64) {
	for _, v := range values {
		sum = sum*1000003 + v
	}
	return sum
}

func count(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func wrapAround(a, b int64) int64 {
	x, y := int32(a), int32(b)
	results := [...]int64{
		count(x+1 > x), count(a-1 < a), int64(x * y), a * b, -a, int64(-int8(a)), int64(uint16(a) * uint16(b)),
		int64((uint8(a) + uint8(b)) / 2), int64(^uint8(a) >> 1), int64(int(a) << 40), int64(uint32(a) &^ uint32(b)),
		a / (b | 1), a % (b | 1), int64(x / (y | 1)), int64(int8(a) / (int8(b) | 1)), a / -1, count(a == math.MinInt64), count(x == math.MinInt32),
		a&b + a, a | b ^ a&b, a<<1 + b, - -a,
	}
	return fold(results[:])
}

func shifts(a, b int64) int64 {
	n := uint(b) % 80
	var one uint8 = 1 << n
	results := [...]int64{
		a << n, a >> n, int64(int32(a) << n), int64(int32(a) >> n), int64(uint32(a) >> n), int64(int8(a) >> n), int64(uint16(a) << n),
		int64(one), a >> uint64(b), a << 64, a >> 1000, int64(uint8(a) << 8), a << 2.0,
	}
	return fold(results[:])
}

func bump(p *int64) int64 {
	*p = *p*3 + 1
	return *p
}

func pair(a, b int64) (int64, int64) { return b, a - b }

func ordering(a, b int64) int64 {
	first := bump(&a) - bump(&a)*bump(&b)
	skipped := b&1 == 0 && bump(&a)&2 == 0 || bump(&b)&4 == 0
	cells := [4]int64{bump(&a), 3: bump(&a)}
	i := b & 3
	i, cells[i] = (i+1)&3, a
	cells[bump(&b)&3] += 7
	a, b = pair(pair(a, b))
	p, q := &a, &b
	p, *p = q, 5
	*p++
	return first + count(skipped) + fold(cells[:]) + a*b + i
}

func shadowing(a, b int64) int64 {
	{
		a := a + 1
		b := a * b
		if a := a - b; a&1 == 0 {
			b += a
		} else if b := b + a; b > 0 {
			return b
		}
		a, c := b, a
		t1 := a ^ c
		a, b = b+t1, a
		return a - b
	}
}

type keywords struct {
	kernel, float4, NAN, private int64
	_                            int8
}

func names(global, local int64) int64 {
	half, uint4, do, sqrt, INFINITY, M_PI, _x, π, constant := global, local, global+1, local+2, global^local, global-3, local*5, global*7, local>>1
	panic, fault, long, size_t, x, x_2 := half-do, uint4, sqrt, INFINITY, M_PI, _x
	{
		x := x + x_2
		long += x
	}
	k := keywords{kernel: π, float4: constant, NAN: panic}
	k.private = int64(math.Sqrt(16)) + fault/(long|1)
	return k.kernel + k.float4*k.NAN + k.private + size_t + x
}

func jumps(a, b int64) (sum int64) {
outer:
	for i, j := int64(0), int64(9); i < j; i, j = i+1, j-1 {
		for k := range 5 {
			switch (a>>uint(k) + b>>i) & 7 {
			case 0:
				continue outer
			case 1, 2:
				sum += 10
				fallthrough
			default:
				if sum&1 == 1 {
					break
				}
				sum++
			case 3:
				continue
			case 4:
				break outer
			}
			sum = sum*3 + i
		}
		switch {
		case a < b:
			sum ^= 5
			fallthrough
		case bump(&a) > b, bump(&b)&1 == 0:
			sum += 100
		}
	}
	for bump(&sum)&8 != 0 && a&1 == 0 {
		a >>= 1
		a |= 1 << 20
	}
	return
}

func arraysAreValues(a, b int64) int64 {
	original := [3]int64{a, b, 3}
	duplicate := original
	duplicate[0]++
	sum := count(original == duplicate)
	for i, v := range original {
		original[2] = 100
		sum = sum*31 + v
		i++
	}
	for _, v := range &original {
		original[2] = b
		sum = sum*31 + v
	}
	var last int
	for last = range duplicate {
	}
	grid := [2][3]int64{original, duplicate}
	copy(grid[0][1:], grid[0][:])
	copy(grid[1][:], grid[1][1:])
	head := original[:1]
	return sum + int64(last+cap(head[1:2:2])) + fold(grid[0][:]) + fold(grid[1][:]) + fold(head[:3])
}

type meters int64

func (m meters) twice() meters { return 2 * m }

type odometer struct{ meters }

func (o *odometer) drive(by meters) { o.meters += by }

type car struct {
	wheels int8
	odometer
}

type bus car

type stack[T any] struct {
	items [4]T
	size  uint8
}

func (s *stack[T]) push(item T) {
	s.items[s.size&3] = item
	s.size++
}

func doubled[T interface{ twice() meters }](x T) meters { return x.twice() }

func clamp[T ~int8 | ~int64](x, low, high T) T { return min(max(x, low), high) }

var fleet = [...]car{{4, odometer{10}}, 2: {wheels: 6}}

func methods(a, b int64) int64 {
	c := fleet[uint64(a)%3]
	c.drive(meters(b))
	(*car).drive(&c, 1)
	var s stack[bus]
	s.push(bus(c))
	s.push(bus{wheels: 2})
	return int64(doubled(c)+s.items[0].twice()) + int64(clamp(int8(a), -5, s.items[1].wheels)) + int64(clamp(meters(b), -7, 7)) + count(car(s.items[1]) != c)
}

//clove:func
func meanings(a, b int64) [8]int64 {
	return [8]int64{wrapAround(a, b), shifts(a, b), ordering(a, b), shadowing(a, b), names(a, b), jumps(a, b), arraysAreValues(a, b), methods(a, b)}
}
