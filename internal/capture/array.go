package capture

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove/clove/nd"
)

// An Array is the contents of a buffer or an image, in Go's memory.
type Array struct {
	DType nd.DType
	Shape []int
	Bytes []byte
}

// Download computes a value into an Array.
func Download(ctx context.Context, dev *nd.Device, v nd.Value) (*Array, error) {
	if err := v.Err(); err != nil {
		return nil, err
	}
	n := v.Expr().Size()
	if n > MaxBytes/v.DType().Size() {
		return nil, errTooLarge
	}
	a := &Array{v.DType(), v.Shape(), make([]byte, n*v.DType().Size())}
	return a, nd.ReadBytes(ctx, dev, a.Bytes, v)
}

// Upload copies the array to a device.
func (a *Array) Upload(ctx context.Context, dev *nd.Device) (*nd.Array, error) {
	array, err := nd.Empty(dev, a.DType, a.Shape...)
	if err != nil {
		return nil, err
	}
	if err := nd.WriteBytes(ctx, array, a.Bytes); err != nil {
		array.Close()
		return nil, err
	}
	return array, nil
}

// String is the type and the shape, as in "float32 (3, 4)".
func (a *Array) String() string { return a.DType.String() + " (" + commas(a.Shape) + ")" }

// MarshalJSON lists the real numbers in the order of memory. NaN and the infinities are strings.
func (a *Array) MarshalJSON() ([]byte, error) {
	text, parts := []byte("["), numbersOf(a.DType)
	for element := range slices.Chunk(a.Bytes, a.DType.Size()) {
		for _, part := range parts {
			if value, _ := part.read(element); math.IsNaN(value) || math.IsInf(value, 0) {
				text = fmt.Appendf(text, "%q,", part.format(element))
			} else {
				text = append(append(text, part.format(element)...), ',')
			}
		}
	}
	return append(bytes.TrimSuffix(text, []byte(",")), ']'), nil
}

func commas(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}

func (a *Array) sameForm(b *Array) bool { return a.DType == b.DType && slices.Equal(a.Shape, b.Shape) }

// blank returns zeros in a's form.
func (a *Array) blank() *Array { return &Array{a.DType, a.Shape, make([]byte, len(a.Bytes))} }

func elementsOf[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// clearFourthLanes zeroes the padding of three-lane vectors, in which a kernel that stores
// one may leave anything. The parameter is declared as typeName, and points to size bytes.
func (a *Array) clearFourthLanes(typeName string, size int) {
	if !threeLanes.MatchString(typeName) || size == 0 {
		return
	}
	for vector := range slices.Chunk(a.Bytes, size) {
		clear(vector[min(size/4*3, len(vector)):])
	}
}
