package capture

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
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

// MarshalJSON writes nested lists, as clove eval does. A complex number or a struct is the list
// of its real numbers. NaN and the infinities are strings that Python and JavaScript convert.
func (a *Array) MarshalJSON() ([]byte, error) {
	if len(a.Bytes) == 0 {
		return []byte("[]"), nil
	}
	return appendJSON(nil, a.Bytes, a.Shape, numbersOf(a.DType)), nil
}

var nonFinite = map[string]string{"nan": `"NaN"`, "inf": `"Infinity"`, "-inf": `"-Infinity"`}

func appendJSON(text, data []byte, shape []int, parts []number) []byte {
	if len(shape) == 0 && len(parts) == 1 {
		word := parts[0].format(data)
		return append(text, cmp.Or(nonFinite[word], word)...)
	}
	text = append(text, '[')
	if len(shape) == 0 {
		for i := range parts {
			text = append(appendJSON(text, data, nil, parts[i:i+1]), ',')
		}
	} else {
		for row := range slices.Chunk(data, len(data)/shape[0]) {
			text = append(appendJSON(text, row, shape[1:], parts), ',')
		}
	}
	return append(bytes.TrimSuffix(text, []byte(",")), ']')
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

// keepPadding gives the padding of each element the bytes that it had before a launch. A kernel
// that stores a struct or a three-lane vector may leave anything there.
func (a *Array) keepPadding(padding []bool, before *Array) {
	if !slices.Contains(padding, true) {
		return
	}
	for at := 0; at < len(a.Bytes); at += len(padding) {
		for i, unused := range padding[:min(len(padding), len(a.Bytes)-at)] {
			if unused {
				a.Bytes[at+i] = before.Bytes[at+i]
			}
		}
	}
}
