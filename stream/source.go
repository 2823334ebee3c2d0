package stream

import (
	"fmt"
	"unsafe"

	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/npyfile"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

// File stands for the whole array of a .npy file or of a member of an archive. Each evaluation
// reads the file anew, so the Reader must stay open.
//
// A compressed member can be read only in the order of its elements, and a pipe only once.
// A member's checksum is checked before any result is given, whichever part of it is used.
func File(r *npy.Reader) nd.Expr { return (*npyfile.Reader)(r).Streamed() }

// From stands for a slice, which is not copied: each evaluation reads it anew. The shape and the
// element type are as for [nd.From].
func From[T any](data []T, shape ...int) nd.Expr {
	dtype, err := nd.DTypeOf[T]()
	if err != nil {
		return nd.Invalid(fmt.Errorf("stream.From: %w", err))
	}
	memory := sliceReader{bytesOf(data), dtype.Size()}
	source := &chunked.Source{
		Type: handle.DType(dtype).Type(), Count: len(data), Memory: memory.data, Concurrent: true,
		Open: func() chunked.Reader { return memory },
	}
	flat := exprOf(source.Node([]int{len(data)}))
	if len(shape) == 0 {
		return flat
	}
	return flat.Reshape(shape...)
}

type sliceReader struct {
	data []byte
	size int
}

func (s sliceReader) Read(dst []byte, first int) error {
	copy(dst, s.data[first*s.size:])
	return nil
}

func (sliceReader) Close() {}

func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

func exprOf(n *graph.Node) nd.Expr { return nd.Expr(handle.ExprOf(n)) }

// nodeOf returns the node of a value that carries no error.
func nodeOf(v nd.Value) *graph.Node { return handle.Expr(v.Expr()).Node() }
