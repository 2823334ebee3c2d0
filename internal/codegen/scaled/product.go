// Package scaled multiplies floats with an exponent of 64 bits beside each, so that a product
// cannot overflow or vanish on the way, in whatever order its factors meet. The exponent stays 0
// until a partial product would leave the range, so most products have the plain one's bits.
package scaled

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"reflect"
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

//go:embed product.cl
var template string

// Product is the scaled product of one type.
type Product struct {
	// Scale turns a factor into what Fold combines, and Unscale turns a total back.
	Scale, Unscale *graph.Func
	Fold           graph.Fold
}

// A complex product is rescaled while its smaller part still has all its digits.
var products = map[graph.Type]func() Product{
	graph.Float32:    sync.OnceValue(func() Product { return realProduct[float32](0x1p-126) }),
	graph.Float64:    sync.OnceValue(func() Product { return realProduct[float64](0x1p-1022) }),
	graph.Complex64:  sync.OnceValue(func() Product { return complexProduct[complex64](0x1p-100) }),
	graph.Complex128: sync.OnceValue(func() Product { return complexProduct[complex128](0x1p-960) }),
}

// ProductOf returns the product of float32, float64 or a complex type.
func ProductOf(t graph.Type) Product { return products[t]() }

type factor interface {
	float32 | float64 | complex64 | complex128
}

// number is Mantissa × 2^Exponent.
type number[T factor] struct {
	Exponent int64
	Mantissa T
}

// noFactors is the exponent of the complex identity. Multiplying by 1 would give an infinite
// factor a NaN part.
const noFactors = math.MinInt64

// arithmetic is what differs between real and complex factors. Its twin is in product.cl.
type arithmetic[T factor] struct {
	// least is the smallest size that a mantissa may have.
	least float64
	size  func(T) float64
	ldexp func(T, int) T
}

// rescaled multiplies numbers whose mantissas have a product that is out of range.
func (m arithmetic[T]) rescaled(a, b number[T]) number[T] {
	product := number[T]{a.Exponent + b.Exponent, a.Mantissa * b.Mantissa}
	sizeA, sizeB := m.size(a.Mantissa), m.size(b.Mantissa)
	if sizeA > 0 && sizeA <= math.MaxFloat64 && sizeB > 0 && sizeB <= math.MaxFloat64 {
		shiftA, shiftB := math.Ilogb(sizeA), math.Ilogb(sizeB)
		product.Exponent += int64(shiftA + shiftB)
		product.Mantissa = m.ldexp(a.Mantissa, -shiftA) * m.ldexp(b.Mantissa, -shiftB)
	}
	return product
}

func realProduct[T float32 | float64](least T) Product {
	m := arithmetic[T]{
		least: float64(least),
		size:  func(x T) float64 { return math.Abs(float64(x)) },
		ldexp: func(x T, n int) T { return T(math.Ldexp(float64(x), n)) },
	}
	return m.product(0, func(a, b number[T]) number[T] {
		p := a.Mantissa * b.Mantissa
		if size := math.Abs(float64(p)); size >= float64(least) && size <= math.MaxFloat64 {
			return number[T]{a.Exponent + b.Exponent, p}
		}
		return m.rescaled(a, b)
	})
}

func complexProduct[T complex64 | complex128](least float64) Product {
	m := arithmetic[T]{
		least: least,
		size:  func(x T) float64 { return max(math.Abs(real(complex128(x))), math.Abs(imag(complex128(x)))) },
		ldexp: func(x T, n int) T {
			return T(complex(math.Ldexp(real(complex128(x)), n), math.Ldexp(imag(complex128(x)), n)))
		},
	}
	return m.product(noFactors, func(a, b number[T]) number[T] {
		switch p := a.Mantissa * b.Mantissa; {
		case a.Exponent == noFactors:
			return b
		case b.Exponent == noFactors:
			return a
		case m.size(p) >= least && m.size(p) <= math.MaxFloat64:
			return number[T]{a.Exponent + b.Exponent, p}
		}
		return m.rescaled(a, b)
	})
}

func (m arithmetic[T]) product(identityExponent int64, multiply func(a, b number[T]) number[T]) Product {
	// Both are element types, so neither can fail.
	t, _ := graph.TypeOf(reflect.TypeFor[T]())
	pair, _ := graph.TypeOf(reflect.TypeFor[number[T]]())
	stem := "clove_scaled_" + t.String()
	plain, scaled := graph.Param{Type: t}, graph.Param{Type: pair, CType: stem}
	source := m.source(t, stem)
	define := func(name, entry string, result graph.Param, params ...graph.Param) *graph.Func {
		return &graph.Func{
			Name: name, Params: params, Results: []graph.Param{result},
			Source: source, Entry: stem + entry, Uses: []graph.Type{t}, Cost: 2,
		}
	}
	scale, combine, unscale := define("scale", "_scale", scaled, plain), define("prod", "_multiply", scaled, scaled, scaled), define("unscale", "_unscale", plain, scaled)
	numbers := func(p unsafe.Pointer, n int) []number[T] { return unsafe.Slice((*number[T])(p), n) }
	scale.Loop = func(n int, args, results []unsafe.Pointer) error {
		out := numbers(results[0], n)
		for i, x := range unsafe.Slice((*T)(args[0]), n) {
			out[i] = number[T]{Mantissa: x}
		}
		return nil
	}
	combine.Loop = func(n int, args, results []unsafe.Pointer) error {
		out, b := numbers(results[0], n), numbers(args[1], n)
		for i, a := range numbers(args[0], n) {
			out[i] = multiply(a, b[i])
		}
		return nil
	}
	combine.ScanLoop = func(out, in, carry unsafe.Pointer, n int) {
		totals, total := numbers(out, n), *(*number[T])(carry)
		for i, x := range numbers(in, n) {
			total = multiply(total, x)
			totals[i] = total
		}
		*(*number[T])(carry) = total
	}
	unscale.Loop = func(n int, args, results []unsafe.Pointer) error {
		out := unsafe.Slice((*T)(results[0]), n)
		for i, x := range numbers(args[0], n) {
			if out[i] = x.Mantissa; x.Exponent != 0 && x.Exponent != noFactors {
				out[i] = m.ldexp(x.Mantissa, int(x.Exponent))
			}
		}
		return nil
	}
	identity := number[T]{identityExponent, 1}
	memory := string(unsafe.Slice((*byte)(unsafe.Pointer(&identity)), pair.Size()))
	return Product{Scale: scale, Unscale: unscale, Fold: graph.Fold{Type: pair, Func: combine, Identity: memory}}
}

// source is the OpenCL C of all three functions, of which a kernel may use several.
func (m arithmetic[T]) source(t graph.Type, stem string) string {
	names := map[string]string{"S": stem, "R": "double", "LEAST": fmt.Sprintf("%x", m.least), "COMPLEX": fmt.Sprint(graph.Bit(t.IsComplex()))}
	if t.Real() == graph.Float32 {
		names["R"], names["LEAST"] = "float", names["LEAST"]+"f"
	}
	if names["T"] = names["R"]; t.IsComplex() {
		names["T"] = "c" + names["R"] + "_t"
	}
	return fmt.Sprintf("#ifndef %s_defined\n#define %[1]s_defined\n%s#endif\n", stem, os.Expand(template, func(name string) string { return names[name] }))
}
